package dev.readshape.plan.value;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;

/** Reads the JSON that a client has sent. */
public final class ClientJson {
    private static final int MOST_SHARED_BYTES = 1 << 10;

    private ClientJson() {}

    /** A factory keeps thousands of the names that its parsers have met, so a long body gets a copy of it. */
    public static JsonParser parser(JsonFactory factory, byte[] json) throws IOException {
        return (json.length > MOST_SHARED_BYTES ? factory.copy() : factory).createParser(json);
    }

    /** Copies the value that the parser stands on. Each number keeps its spelling, so that no digit is lost. */
    public static void copyValue(JsonParser parser, JsonGenerator copy) throws IOException {
        int depth = 0;
        do {
            JsonToken token = depth == 0 ? parser.currentToken() : parser.nextToken();
            if (token.isNumeric()) {
                copy.writeNumber(parser.getText());
            } else {
                copy.copyCurrentEvent(parser);
            }
            depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
        } while (depth > 0);
    }
}
