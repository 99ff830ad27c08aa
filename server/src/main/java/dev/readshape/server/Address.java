package dev.readshape.server;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A host and a port, as {@code --http} takes them. */
public record Address(String host, int port) {
    private static final Pattern FORM =
            Pattern.compile("(?:https?://|rediss?://)?(?:(\\[[\\p{XDigit}:.]+]|[\\w.-]*):)?(\\d{1,5})/?");
    private static final int LAST_PORT = 65_535;

    /** A port alone means loopback. */
    public static Address parse(String text) {
        Matcher address = FORM.matcher(text.strip());
        if (!address.matches() || Integer.parseInt(address.group(2)) > LAST_PORT) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT, text + " is not an address", "write host:port, such as 127.0.0.1:7470");
        }
        String host = requireNonNullElse(address.group(1), "");
        return new Address(host.isEmpty() ? "127.0.0.1" : host, Integer.parseInt(address.group(2)));
    }

    public InetSocketAddress resolve() {
        try {
            return new InetSocketAddress(InetAddress.getByName(host), port);
        } catch (UnknownHostException e) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "there is no host " + host,
                    "use a name or an address of this machine",
                    e);
        }
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
