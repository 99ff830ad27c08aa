package dev.readshape.tests.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import java.io.BufferedInputStream;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** A plain socket to a port on loopback, for sending what no client library would. A character is a byte. */
final class Wire implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 20_000;

    private final Socket socket = new Socket();
    private final InputStream in;

    Wire(int port) {
        in = unchecked(() -> {
            socket.setReceiveBufferSize(64 << 10);
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(TIMEOUT_MILLIS);
            socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            return new BufferedInputStream(socket.getInputStream());
        });
    }

    /** All that the server says to this, and to the end of input after it. */
    static String exchange(int port, String text) {
        try (Wire wire = new Wire(port)) {
            return wire.send(text).finish().rest();
        }
    }

    static String get(String path, String... headers) {
        return Stream.of(headers)
                .map(header -> header + "\r\n")
                .collect(joining("", "GET " + path + " HTTP/1.1\r\n", "\r\n"));
    }

    /** A Redis command. */
    static String command(String... words) {
        return Stream.of(words).map(Wire::bulk).collect(joining("", "*" + words.length + "\r\n", ""));
    }

    static String bulk(String text) {
        return "$" + text.length() + "\r\n" + text + "\r\n";
    }

    Wire send(String text) {
        return unchecked(() -> {
            socket.getOutputStream().write(text.getBytes(ISO_8859_1));
            return this;
        });
    }

    /** Sends in pieces of a few bytes. */
    Wire dribble(String text, long seed) {
        Random random = new Random(seed);
        for (int at = 0, end; at < text.length(); at = end) {
            end = Math.min(text.length(), at + 1 + random.nextInt(5));
            send(text.substring(at, end));
            LockSupport.parkNanos(200_000);
        }
        return this;
    }

    Wire finish() {
        return unchecked(() -> {
            socket.shutdownOutput();
            return this;
        });
    }

    /** Reads through the next occurrence of the text. */
    String through(String end) {
        StringBuilder text = new StringBuilder();
        while (text.indexOf(end, Math.max(0, text.length() - end.length())) < 0) {
            int next = unchecked(in::read);
            if (next < 0) {
                throw new AssertionError("the server hung up before " + end + ", after: " + text);
            }
            text.append((char) next);
        }
        return text.toString();
    }

    /** Reads until the server hangs up. */
    String rest() {
        return new String(unchecked(in::readAllBytes), ISO_8859_1);
    }

    /** The next event of a stream, from its name on. */
    String event() {
        through("event: ");
        return through("\n\n").strip();
    }

    @Override
    public void close() {
        unchecked(() -> {
            socket.close();
            return this;
        });
    }

    private static <T> T unchecked(Callable<T> step) {
        try {
            return step.call();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }
}
