package dev.readshape.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Locale;

/** One kept-alive connection to loopback, for one thread. It adds far less to a request's time than the JDK's clients. */
public final class HttpConnection implements Closeable {
    private static final int TIMEOUT_MILLIS = 600_000;
    private static final int CHUNKED = -1;

    private final Socket socket;
    private final InputStream in;
    private boolean fromMemory;

    public HttpConnection(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        in = new BufferedInputStream(socket.getInputStream(), 1 << 16);
    }

    public String get(String path) throws IOException {
        return exchange("GET", path, "", 200);
    }

    /** Returns the answer's body, and fails unless it has the given status. */
    public String exchange(String method, String path, String json, int status) throws IOException {
        send(method, path, "Content-Type: application/json\r\nContent-Length: " + json.getBytes(UTF_8).length, json);
        return answer(path, status);
    }

    /** Sends a {@code GET} and does not wait, so that one thread can keep many connections busy. */
    public void request(String path) throws IOException {
        send("GET", path, "Accept: application/json", "");
    }

    /** Waits for the answer to the request for that path, and fails unless it has the given status. */
    public String answer(String path, int status) throws IOException {
        String statusLine = line();
        String body = body(bodyLength());
        if (!statusLine.startsWith("HTTP/1.1 " + status)) {
            throw new IOException(path + " answered " + statusLine + ": " + body);
        }
        return body;
    }

    /** Whether the last answer said that it came from memory. */
    public boolean wasFromMemory() {
        return fromMemory;
    }

    /** Gives the connection over to a document's event stream, and returns the first version. */
    public String follow(String path) throws IOException {
        send("GET", path, "Accept: text/event-stream", "");
        Trial.check(line().startsWith("HTTP/1.1 200"), path + " cannot be followed");
        bodyLength();
        return nextEvent();
    }

    /** Waits for the data of the stream's next event. */
    public String nextEvent() throws IOException {
        String line = line();
        while (!line.startsWith("data:")) {
            line = line();
        }
        return line.substring("data:".length());
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private void send(String method, String path, String headers, String body) throws IOException {
        String request = method + " " + path + " HTTP/1.1\r\nHost: localhost\r\n" + headers + "\r\n\r\n" + body;
        socket.getOutputStream().write(request.getBytes(UTF_8));
    }

    /** Reads the headers. */
    private int bodyLength() throws IOException {
        int length = 0;
        fromMemory = false;
        for (String header = line(); !header.isEmpty(); header = line()) {
            String lower = header.toLowerCase(Locale.ROOT);
            if (lower.startsWith("content-length:")) {
                length = Integer.parseInt(
                        header.substring(header.indexOf(':') + 1).strip());
            } else if (lower.equals("transfer-encoding: chunked")) {
                length = CHUNKED;
            } else if (lower.equals("readshape-served-from: memory")) {
                fromMemory = true;
            }
        }
        return length;
    }

    private String body(int length) throws IOException {
        if (length != CHUNKED) {
            return new String(in.readNBytes(length), UTF_8);
        }
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        int size;
        do {
            size = Integer.parseInt(line(), 16);
            body.write(in.readNBytes(size));
            line();
        } while (size > 0);
        return body.toString(UTF_8);
    }

    private String line() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream(64);
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("the server closed the connection");
            }
            line.write(next);
        }
        return line.toString(UTF_8).stripTrailing();
    }
}
