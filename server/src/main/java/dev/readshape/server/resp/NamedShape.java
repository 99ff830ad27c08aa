package dev.readshape.server.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.layout.KeyParser;
import dev.readshape.plan.value.Key;
import dev.readshape.server.tenant.Grant;
import java.util.Arrays;
import java.util.Optional;

/** A document shape, and the prefix that its keys have as Redis names. */
final class NamedShape {
    final DocumentShape documents;
    private final byte[] prefix;

    NamedShape(DocumentShape documents) {
        this.documents = documents;
        prefix = (documents.name() + ":").getBytes(UTF_8);
    }

    boolean owns(byte[] name, int from, int to) {
        return to - from >= prefix.length && Arrays.equals(prefix, 0, prefix.length, name, from, from + prefix.length);
    }

    /** Empty where none of the shape's documents could have the name. */
    Optional<Key> key(KeyParser parser, byte[] name, int from, int to) {
        if (!owns(name, from, to)) {
            return Optional.empty();
        }
        return parser.columnCount() == 1
                ? parser.parse(name, from + prefix.length, to)
                : Keyspace.key(documents, Grant.ALL, new String(name, from, to - from, UTF_8));
    }
}
