package dev.readshape.examples.tenants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.prevalence.FolderLockedException;
import dev.readshape.prevalence.Partitions;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShopsTest {
    private static final int SHOPS = 7;
    private static final int STOCK = 1_000_000;

    @TempDir
    Path folder;

    @Test
    void answersRequests() throws IOException {
        try (Partitions<Shop> shops = open()) {
            assertThat(Stream.of(
                                    "restock north tea 10",
                                    "sell north tea 3",
                                    "sell south tea 1",
                                    "sell north tea -1",
                                    "show north")
                            .map(request -> Main.answer(shops, request)))
                    .containsExactly(
                            "10 in stock",
                            "order 1",
                            "refused: only 0 tea in stock",
                            "refused: a quantity is a number from 1 to 999999999, not -1",
                            "orders: 1, stock: {tea=7}");
            assertThat(Main.answer(shops, "sell")).startsWith("try: ");
        }
    }

    @Test
    void everyAnsweredOrderSurvivesKillNine(@TempDir Path scratch) throws Exception {
        try (Partitions<Shop> shops = open()) {
            for (int shop = 0; shop < SHOPS; shop++) {
                shops.execute("shop" + shop, new Restock("tea", STOCK));
            }
        }
        List<String> requests = IntStream.range(0, 100_000)
                .mapToObj(i -> i % 20 == 19 ? "checkpoint" : "sell shop" + i % SHOPS + " tea 1")
                .toList();
        Path script = Files.write(scratch.resolve("requests"), requests);
        Random random = new Random(1);
        long orders = 0;
        for (int life = 0; life < 5; life++) {
            long answered = sellUntilKilled(script, 20 + random.nextInt(200));
            long found = countOrders();
            // One more order may have been journalled and not yet answered.
            assertThat(found).isBetween(orders + answered, orders + answered + 1);
            orders = found;
        }
    }

    private long sellUntilKilled(Path script, int afterAnswers) throws Exception {
        String java = ProcessHandle.current().info().command().orElseThrow();
        Process child = new ProcessBuilder(
                        java, "-cp", System.getProperty("java.class.path"), Main.class.getName(), folder.toString())
                .redirectInput(script.toFile())
                .redirectErrorStream(true)
                .start();
        try (BufferedReader output = child.inputReader(StandardCharsets.UTF_8)) {
            List<String> answers = new ArrayList<>();
            while (answers.size() < afterAnswers) {
                answers.add(output.readLine());
            }
            assertThatThrownBy(this::open).isInstanceOf(FolderLockedException.class);
            // The handle sends SIGKILL and, unlike the process, leaves the pipe open to be drained.
            child.toHandle().destroyForcibly();
            assertThat(child.waitFor()).isEqualTo(128 + 9);
            output.lines().forEach(answers::add);
            assertThat(answers).allMatch(answer -> answer.matches("order \\d+|written"));
            return answers.stream().filter(answer -> answer.startsWith("order")).count();
        } finally {
            child.destroyForcibly();
        }
    }

    private long countOrders() throws IOException {
        long orders = 0;
        try (Partitions<Shop> shops = open()) {
            for (String key : shops.keys()) {
                long sold = shops.query(key, shop -> STOCK - shop.inStock("tea"));
                assertThat(shops.<Integer>query(key, shop -> shop.orders.size()))
                        .isEqualTo(sold);
                orders += sold;
            }
        }
        return orders;
    }

    private Partitions<Shop> open() throws IOException {
        return Partitions.open(folder, Shop.DEFINITION, 3);
    }
}
