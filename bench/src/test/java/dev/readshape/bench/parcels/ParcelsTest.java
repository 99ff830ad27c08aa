package dev.readshape.bench.parcels;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.examples.shipments.Generator;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.RedisServer;
import org.junit.jupiter.api.Test;

class ParcelsTest {
    @Test
    void acceptsACurrentCopyAndRejectsAStaleOne() throws Exception {
        try (Parcels parcels = new Parcels(Database.Kind.POSTGRES.create(), 100);
                RedisServer redis = RedisServer.launch()) {
            new Generator(100, 1).fill(parcels.database().jdbcUrl());
            try (RedisCopy copy = new RedisCopy(parcels)) {
                assertThatThrownBy(() -> copy.check(redis)).hasMessageContaining("holds 0 keys");
                copy.loadInto(redis);
                copy.check(redis);

                parcels.database().execute("UPDATE event SET location = 'Returns desk' WHERE seq = 5");

                assertThatThrownBy(() -> copy.check(redis)).hasMessageContainingAll("wrong answer", "Returns desk");
            }
        }
    }
}
