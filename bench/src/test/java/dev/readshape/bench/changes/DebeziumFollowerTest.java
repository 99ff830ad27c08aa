package dev.readshape.bench.changes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.bench.parcels.Parcels;
import dev.readshape.examples.shipments.Generator;
import dev.readshape.testkit.Database;
import org.junit.jupiter.api.Test;

class DebeziumFollowerTest {
    @Test
    void passesItsCheckOnlyWithEveryEventCaptured() throws Exception {
        try (Parcels parcels = new Parcels(Database.Kind.POSTGRES.create(), 100)) {
            new Generator(100, 1).fill(parcels.database().jdbcUrl());
            try (Events events = new Events(parcels);
                    DebeziumFollower debezium = new DebeziumFollower(events, 10)) {
                events.writeMany(5, 50);
                long last = events.writeOne();
                assertThatThrownBy(debezium::check).hasMessageContaining("251 events were written");

                debezium.catchUp();

                debezium.check();
                assertThat(parcels.database()
                                .string(
                                        "SELECT document FROM (" + Parcels.DOCUMENTS + ") q WHERE tracking_no = ?",
                                        events.trackingNo(last)))
                        .contains(Events.mark(last));
            }
        }
    }
}
