package dev.readshape.bench.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.bench.harness.Stopwatch;
import dev.readshape.bench.harness.Trial;
import dev.readshape.bench.parcels.Parcels;
import dev.readshape.testkit.Child;
import dev.readshape.testkit.ReadshapeProcess;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URL;
import java.util.concurrent.locks.LockSupport;

/** Readshape keeping the tracking documents. An event is visible once a client has received it over HTTP. */
final class ReadshapeFollower implements Follower, AutoCloseable {
    private static final long POLL_NANOS = 20_000;
    private static final int PATIENCE_SECONDS = 30;

    private final Events events;
    private final ReadshapeProcess readshape;

    ReadshapeFollower(Events events) {
        this.events = events;
        readshape = events.parcels().setUpReadshape();
        readshape.serve();
    }

    @Override
    public Events events() {
        return events;
    }

    @Override
    public Child process() {
        return readshape.server();
    }

    @Override
    public long awaitVisible(long number) throws IOException {
        URL document = readshape
                .http()
                .uri(Parcels.DOCUMENT_PATH + events.trackingNo(number))
                .toURL();
        Stopwatch stopwatch = Stopwatch.start();
        while (!fetch(document).contains(Events.mark(number))) {
            Trial.check(stopwatch.seconds() < PATIENCE_SECONDS, document + " never shows " + Events.mark(number));
            LockSupport.parkNanos(POLL_NANOS);
        }
        return System.nanoTime();
    }

    @Override
    public long catchUp() {
        readshape.sync();
        // A read is part of catching up, so that work put off until then is counted.
        long last = events.written() - 1;
        String document = Parcels.served(readshape, events.trackingNo(last));
        long nowNanos = System.nanoTime();
        Trial.check(
                document.contains(Events.mark(last)), "after /v1/sync, " + document + " lacks " + Events.mark(last));
        return nowNanos;
    }

    @Override
    public void check() {
        events.parcels().checkSample(readshape);
    }

    @Override
    public void close() {
        readshape.close();
    }

    // This client blocks in the calling thread, where HttpClient would add its hand-overs to every figure.
    private static String fetch(URL url) throws IOException {
        try (InputStream body = url.openConnection(Proxy.NO_PROXY).getInputStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }
}
