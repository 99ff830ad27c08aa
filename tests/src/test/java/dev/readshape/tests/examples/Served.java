package dev.readshape.tests.examples;

import dev.readshape.server.Access;
import dev.readshape.server.Address;
import dev.readshape.server.Network;
import dev.readshape.server.api.Api;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Http;
import dev.readshape.testkit.Loopback;
import dev.readshape.tests.support.EngineFixture;
import org.jspecify.annotations.Nullable;

/** A model that is served over HTTP from this process, on a free port. */
public final class Served implements AutoCloseable {
    private final EngineFixture fixture;
    private final Network network;
    private final Http http;

    public Served(Database database, String yaml) {
        this(database, yaml, null);
    }

    public Served(Database database, String yaml, @Nullable String token) {
        fixture = new EngineFixture(database, yaml).serve();
        network = new Network(new Access(token));
        http = new Http(Api.listen(network, new Address(Loopback.HOST, 0), fixture.engine())
                .port());
    }

    public EngineFixture fixture() {
        return fixture;
    }

    /** It sends no token. */
    public Http http() {
        return http;
    }

    @Override
    public void close() {
        network.close();
        fixture.close();
    }
}
