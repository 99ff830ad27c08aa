package dev.readshape.bench.changes;

import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.parcels.Parcels;
import dev.readshape.bench.parcels.Source;

/** Readshape and Debezium, each following a server of its own with the same data and settings. */
final class Rivals {
    interface Match {
        void play(Follower readshape, Follower debezium) throws Exception;
    }

    private Rivals() {}

    static void meet(Bench bench, int shipments, int debeziumPollMillis, Match match) throws Exception {
        try (Parcels ours = Source.of(bench).parcels(shipments);
                Parcels theirs = Source.twin(bench).parcels(shipments);
                Events ourEvents = new Events(ours);
                Events theirEvents = new Events(theirs);
                ReadshapeFollower readshape = new ReadshapeFollower(ourEvents);
                DebeziumFollower debezium = new DebeziumFollower(theirEvents, debeziumPollMillis)) {
            match.play(readshape, debezium);
        }
    }
}
