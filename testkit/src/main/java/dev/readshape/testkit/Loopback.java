package dev.readshape.testkit;

import java.net.InetAddress;
import java.net.ServerSocket;

/** The only address that a fixture listens on or connects to. */
public final class Loopback {
    public static final String HOST = "127.0.0.1";

    private Loopback() {}

    /** A port that nothing was listening on a moment ago. */
    public static int freePort() {
        return Unchecked.get(() -> {
            try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            }
        });
    }
}
