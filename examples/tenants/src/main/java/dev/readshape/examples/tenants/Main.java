package dev.readshape.examples.tenants;

import dev.readshape.prevalence.Partitions;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** Reads one request a line from standard input, and answers each once it would survive a crash. */
public final class Main {
    private static final int SHOPS_IN_MEMORY = 1_000;
    private static final String REQUESTS =
            "restock SHOP ITEM QUANTITY | sell SHOP ITEM QUANTITY | show SHOP | checkpoint";

    private Main() {}

    public static void main(String[] args) {
        if (args.length != 1) {
            System.err.println("Name the folder that holds the shops. Then type: " + REQUESTS);
            System.exit(2);
        }
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (Partitions<Shop> shops = Partitions.open(Path.of(args[0]), Shop.DEFINITION, SHOPS_IN_MEMORY)) {
            requests.lines().forEach(line -> System.out.println(answer(shops, line)));
        } catch (IOException e) {
            System.err.println("Cannot use " + args[0] + ": " + e.getMessage());
            System.exit(1);
        }
    }

    static String answer(Partitions<Shop> shops, String request) {
        String[] words = request.strip().split("\\s+", -1);
        try {
            return switch (words[0] + "/" + (words.length - 1)) {
                case "restock/3" -> shops.execute(words[1], new Restock(words[2], quantity(words[3]))) + " in stock";
                case "sell/3" -> "order " + shops.execute(words[1], new Sell(words[2], quantity(words[3])));
                case "show/1" ->
                    shops.query(words[1], shop -> "orders: " + shop.orders.size() + ", stock: " + shop.stock);
                case "checkpoint/0" -> {
                    shops.checkpoint();
                    yield "written";
                }
                default -> "try: " + REQUESTS;
            };
        } catch (IllegalArgumentException e) {
            return "refused: " + e.getMessage();
        } catch (IOException | UncheckedIOException e) {
            return "failed: " + e.getMessage();
        }
    }

    private static int quantity(String word) {
        if (!word.matches("[1-9][0-9]{0,8}")) {
            throw new IllegalArgumentException("a quantity is a number from 1 to 999999999, not " + word);
        }
        return Integer.parseInt(word);
    }
}
