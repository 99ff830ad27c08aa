package dev.readshape.sinks;

import java.util.Map;

/** A real server behind a sink, read with its own client and none of the sink's code. */
interface Store extends AutoCloseable {
    /** The model's word for it. */
    String kind();

    String address();

    /** Each document of the shape as JSON, by its key as text. */
    Map<String, String> documents(String shape);

    /** Kills the server, or makes it fail over, and returns once it is back. */
    void crash();

    /** Removes the shape's documents, as a server does that comes back with nothing. */
    void empty(String shape);

    /** Writes a document behind the sink's back. */
    void put(String shape, String key, String json);

    @Override
    void close();
}
