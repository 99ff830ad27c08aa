package dev.readshape.postgres;

import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.value.Buffer;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Turns a database's text into UTF-8, exactly as the server does for a query. One thread. */
@FunctionalInterface
interface ServerEncoding {
    /** The server takes the bytes of {@code SQL_ASCII} for UTF-8 too. */
    ServerEncoding UTF8 = (text, from, to, out) -> {
        out.put(text, from, to);
        return Utf8.isValid(text, from, to);
    };

    /** Returns false if the text has no such form. */
    boolean toUtf8(byte[] text, int from, int to, Buffer out);

    /** Java's character sets differ from PostgreSQL's here and there, so the server is asked for each new character. */
    static ServerEncoding of(String name, ControlConnection server) {
        if (name.equals("UTF8") || name.equals("SQL_ASCII")) {
            return UTF8;
        }
        Map<ByteBuffer, byte[]> known = new HashMap<>();
        return (text, from, to, out) -> {
            for (int at = from; at < to; ) {
                if (text[at] >= 0) {
                    out.put(text[at++]);
                    continue;
                }
                int end = Math.min(to, at + width(name, text[at]));
                byte[] character = Arrays.copyOfRange(text, at, end);
                byte[] converted =
                        known.computeIfAbsent(ByteBuffer.wrap(character), absent -> convert(character, server));
                if (converted.length == 0) {
                    return false;
                }
                out.put(converted);
                at = end;
            }
            return true;
        };
    }

    /** Of a server's other encodings, only the EUC family has characters of several bytes. */
    private static int width(String name, byte first) {
        if (!name.startsWith("EUC_")) {
            return 1;
        }
        return first == (byte) 0x8F ? 3 : first == (byte) 0x8E && name.equals("EUC_TW") ? 4 : 2;
    }

    /** Empty for a character that Unicode lacks. */
    private static byte[] convert(byte[] character, ControlConnection server) {
        return server.run(connection -> {
            try {
                return Jdbc.one(
                        connection, "SELECT convert(?, getdatabaseencoding(), 'UTF8')", row -> row.getBytes(1), (Object)
                                character);
            } catch (SQLException e) {
                if (!String.valueOf(e.getSQLState()).startsWith("22")) {
                    throw e;
                }
                return new byte[0];
            }
        });
    }
}
