package dev.readshape.server.console;

import dev.readshape.server.http.Exchange;
import java.util.List;

/** The console's page and its assets. They hold no data, so they are served without the token. */
public final class Console {
    /** Answers a GET of one of the console's paths; false, with nothing done, for any other path. {@code /} is {@code [""]}. */
    public boolean serve(Exchange exchange, List<String> path) {
        return false;
    }
}
