package dev.readshape.bench.queries;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.bench.harness.HttpConnection;
import dev.readshape.bench.queries.Operation.Call;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;

/** A connection to Readshape that carries one call at a time. */
interface QueryConnection extends Closeable {
    /** Opens one. */
    interface Factory {
        QueryConnection open() throws IOException;
    }

    /** Does not wait for the answer. */
    void request(Call call) throws IOException;

    String answer(Call call) throws IOException;

    /** Whether the last answer said that it came from memory. */
    boolean wasFromMemory();

    /** {@code GET /v1/queries/name?parameter=value}. */
    record OverHttp(HttpConnection http) implements QueryConnection {
        @Override
        public void request(Call call) throws IOException {
            http.request(call.path());
        }

        @Override
        public String answer(Call call) throws IOException {
            return http.answer(call.path(), 200);
        }

        @Override
        public boolean wasFromMemory() {
            return http.wasFromMemory();
        }

        @Override
        public void close() throws IOException {
            http.close();
        }
    }

    /** {@code GET name:value}, whose reply does not say where it came from. */
    final class OverResp implements QueryConnection {
        private final Socket socket;
        private final InputStream in;

        OverResp(int port) throws IOException {
            socket = new Socket(InetAddress.getLoopbackAddress(), port);
            socket.setTcpNoDelay(true);
            in = new BufferedInputStream(socket.getInputStream(), 1 << 16);
        }

        @Override
        public void request(Call call) throws IOException {
            String command = "*2\r\n$3\r\nGET\r\n$" + call.key().getBytes(UTF_8).length + "\r\n" + call.key() + "\r\n";
            socket.getOutputStream().write(command.getBytes(UTF_8));
        }

        @Override
        public String answer(Call call) throws IOException {
            StringBuilder head = new StringBuilder();
            for (int next = in.read(); next != '\n' && next >= 0; next = in.read()) {
                head.append((char) next);
            }
            if (head.indexOf("$") != 0 || head.charAt(1) == '-') {
                throw new IOException(call.key() + " answered " + head);
            }
            String json = new String(in.readNBytes(Integer.parseInt(head, 1, head.length() - 1, 10)), UTF_8);
            in.skipNBytes(2);
            return json;
        }

        @Override
        public boolean wasFromMemory() {
            return false;
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }
}
