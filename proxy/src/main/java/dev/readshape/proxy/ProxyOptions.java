package dev.readshape.proxy;

import dev.readshape.proxy.session.Admission;
import dev.readshape.server.Address;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a proxy listens, for whom, and where their sessions go.
 *
 * @param allowed the addresses and networks beyond this machine whose clients it takes
 * @param upstream null for the source's own address
 */
public record ProxyOptions(
        Address address, List<String> allowed, @Nullable Address upstream) {
    public ProxyOptions {
        new Admission(allowed).checkListening(address);
    }
}
