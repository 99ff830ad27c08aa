package dev.readshape.proxy.session;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.server.Address;
import io.netty.channel.Channel;
import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/**
 * Who may connect. The database judges the proxy's address and transport, and not the client's. So a client from beyond this
 * machine must be on a list, must give a password, and must encrypt if the proxy does.
 */
public final class Admission {
    private final List<IpSubnetFilterRule> allowed;

    /** Takes addresses, and networks such as {@code 10.0.0.0/8}. */
    public Admission(List<String> networks) {
        allowed = networks.stream().map(Admission::rule).toList();
    }

    /** Refuses an address that others can reach, unless some of them are let in. */
    public void checkListening(Address address) {
        if (allowed.isEmpty() && !address.resolve().getAddress().isLoopbackAddress()) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "the proxy would listen on %s, but take no client from beyond this machine".formatted(address),
                    "name the applications' addresses with --proxy-allow, or listen on 127.0.0.1");
        }
    }

    boolean takes(Channel client) {
        return isLocal(client)
                || allowed.stream().anyMatch(rule -> rule.matches((InetSocketAddress) client.remoteAddress()));
    }

    boolean needsPassword(Channel client) {
        return !isLocal(client);
    }

    boolean isEncryptedEnough(Channel client, Channel source) {
        return isLocal(client)
                || client.pipeline().get(SslHandler.class) != null
                || source.pipeline().get(SslHandler.class) == null;
    }

    private static boolean isLocal(Channel client) {
        return ((InetSocketAddress) client.remoteAddress()).getAddress().isLoopbackAddress();
    }

    private static IpSubnetFilterRule rule(String network) {
        String[] parts = network.strip().split("/", 2);
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(parts[0]);
        int bits = address == null ? -1 : address.getAddress().length * Byte.SIZE;
        int prefix = parts.length == 1 ? bits : parts[1].matches("\\d{1,3}") ? Integer.parseInt(parts[1]) : -1;
        if (address == null || prefix < 0 || prefix > bits) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    network + " is not an address or a network",
                    "write one such as 10.1.2.3 or 10.0.0.0/8");
        }
        return new IpSubnetFilterRule(address, prefix, IpFilterRuleType.ACCEPT);
    }
}
