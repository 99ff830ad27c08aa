package dev.readshape.plan.value;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;

/** Opens the JSON that a client has sent. */
public final class ClientJson {
    private static final int MOST_SHARED_BYTES = 1 << 10;

    private ClientJson() {}

    /** A factory keeps thousands of the names that its parsers have met, so a long body gets a copy of it. */
    public static JsonParser parser(JsonFactory factory, byte[] json) throws IOException {
        return (json.length > MOST_SHARED_BYTES ? factory.copy() : factory).createParser(json);
    }
}
