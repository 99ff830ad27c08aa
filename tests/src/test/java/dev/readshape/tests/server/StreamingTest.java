package dev.readshape.tests.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.plan.work.Waits;
import dev.readshape.server.Access;
import dev.readshape.server.Address;
import dev.readshape.server.Network;
import dev.readshape.server.http.BodyChunks;
import dev.readshape.server.http.Exchange;
import dev.readshape.server.http.HttpConnection;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Http;
import dev.readshape.testkit.Loopback;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class StreamingTest {
    private final Network network = new Network(new Access(null));
    private final AtomicInteger asked = new AtomicInteger();
    private final AtomicInteger closed = new AtomicInteger();

    @AfterEach
    void close() {
        network.close();
    }

    @Test
    void sendsPiecesFromAnyThreadAndKeepsTheConnection() {
        int port = serve(piece -> piece % 4 == 3 ? null : "ab".repeat(piece % 4));
        String one = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n4\r\nabab\r\n0\r\n\r\n";
        assertThat(Wire.exchange(port, Wire.get("/") + Wire.get("/"))).isEqualTo(one + one);
        assertThat(Wire.exchange(port, "GET / HTTP/1.0\r\n\r\n")).endsWith("close\r\n\r\nababab");
        assertThat(closed).hasValue(3);
    }

    @Test
    void aFailureLeavesTheBodyVisiblyUnfinished() {
        int port = serve(piece -> Integer.toString(1 / (1 - piece)));
        assertThatThrownBy(() -> new Http(port).get("/")).hasCauseInstanceOf(IOException.class);
        Await.until("the producer is closed", () -> closed.get() == 1);
    }

    @Test
    void asksForNoMoreThanTheClientReadsAndHearsThatItLeft() {
        int port = serve(piece -> "x".repeat(1 << 20));
        try (Wire wire = new Wire(port)) {
            wire.send(Wire.get("/"));
            Await.until("the client is behind", () -> network.traffic().output().used() > 0);
            for (int i = 0; i < 50; i++) {
                Wire.exchange(port, "HEAD / HTTP/1.1\r\n\r\n");
            }
            assertThat(asked)
                    .as("megabytes, most of them in the kernel's buffers")
                    .hasValueBetween(1, 10);
        }
        Await.until("every producer is closed", () -> closed.get() == 51);
        Await.until("the memory is given back", () -> network.traffic().output().used() == 0);
    }

    @Test
    void aPipelineOfCostlyRequestsHoldsUpNobody() {
        int depth = 100;
        CountDownLatch others = new CountDownLatch(Runtime.getRuntime().availableProcessors());
        AtomicInteger askedBeforeTheOthers = new AtomicInteger();
        int port = listen(exchange -> {
            if (exchange.request().path().equals(List.of("other"))) {
                askedBeforeTheOthers.set(asked.get());
                others.countDown();
            } else if (asked.incrementAndGet() > 32 && others.getCount() > 0) {
                Waits.sleep(Duration.ofMillis(20));
            }
            exchange.respondJson(HttpResponseStatus.OK, "done");
        });
        // Connections go to the loops in turn, so one of the others shares the pipeline's.
        try (Wire pipeline = new Wire(port)) {
            List<Wire> wires = Stream.generate(() -> new Wire(port))
                    .limit(others.getCount())
                    .toList();
            Await.until("all are in", () -> network.traffic().connections().used() == wires.size() + 1);
            pipeline.send(Wire.get("/").repeat(depth)).finish();
            Await.until("the pipeline is under way", () -> asked.get() > 32);
            wires.forEach(wire -> wire.send(Wire.get("/other")));

            assertThat(pipeline.rest().split("done", -1)).hasSize(depth + 1);
            wires.forEach(wire -> wire.through("done"));
            wires.forEach(Wire::close);
            assertThat(askedBeforeTheOthers).hasValueLessThan(depth);
        }
    }

    @Test
    void aWorkerWaitsWhileItsLargeResultsDo() throws InterruptedException {
        List<CompletableFuture<Integer>> results =
                Stream.generate(CompletableFuture<Integer>::new).limit(50).toList();
        CompletableFuture<Boolean> loopIsFree = new CompletableFuture<>();
        int port = listen(exchange -> {
            results.forEach(result -> {
                var unused = exchange.paced(result, bytes -> bytes);
            });
            asked.incrementAndGet();
            exchange.respondJson(HttpResponseStatus.OK, loopIsFree.join());
        });
        Thread worker = new Thread(() -> results.forEach(result -> result.complete(1 << 20)));
        try (Wire wire = new Wire(port)) {
            wire.send(Wire.get("/"));
            Await.until("the loop is held up", () -> asked.get() == 1);
            worker.start();
            Await.until("the worker stops", () -> worker.getState() == Thread.State.WAITING || !worker.isAlive());
            long megabytesMade =
                    results.stream().filter(CompletableFuture::isDone).count();
            loopIsFree.complete(true);
            worker.join();
            assertThat(megabytesMade).isBetween(1L, 9L);
        }
    }

    @Test
    void stoppingFinishesRequestsInFlightAndDropsIdleClients() {
        CompletableFuture<String> answer = new CompletableFuture<>();
        int port = listen(exchange -> {
            asked.incrementAndGet();
            exchange.after(answer, text -> exchange.respondJson(HttpResponseStatus.OK, text));
        });
        try (Wire idle = new Wire(port);
                Wire busy = new Wire(port)) {
            busy.send(Wire.get("/"));
            Await.until(
                    "both are in",
                    () -> asked.get() == 1 && network.traffic().connections().used() == 2);
            CompletableFuture<Void> stopped = CompletableFuture.runAsync(network::close);
            assertThat(idle.rest()).isEmpty();
            assertThat(stopped).isNotDone();
            answer.complete("done");
            assertThat(busy.rest()).startsWith("HTTP/1.1 200 ").endsWith("\"done\"");
            busy.finish();
            stopped.join();
        }
    }

    private int serve(IntFunction<@Nullable String> pieces) {
        return listen(exchange -> exchange.stream(HttpResponseStatus.OK, new BodyChunks() {
            @Override
            public CompletableFuture<Optional<byte[]>> next() {
                int piece = asked.getAndIncrement();
                return CompletableFuture.supplyAsync(
                        () -> Optional.ofNullable(pieces.apply(piece)).map(text -> text.getBytes(UTF_8)));
            }

            @Override
            public void close() {
                closed.incrementAndGet();
            }
        }));
    }

    private int listen(Consumer<Exchange> handler) {
        return network.listen(
                        new Address(Loopback.HOST, 0),
                        channel -> new HttpConnection(channel, network.traffic(), handler))
                .port();
    }
}
