package dev.readshape.examples.shipments;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** A shop, with no contract, one, or one that was renewed within the last month. */
record Seller(long seed, long id) {
    private static final List<String> BRANDS = List.of(
            "Blue Harbour",
            "Copper Kettle",
            "Green Valley",
            "Little Lantern",
            "North Wind",
            "Old Bridge",
            "Paper Moon",
            "Red Orchard",
            "Silver Birch",
            "Stone Mill",
            "Three Rivers",
            "Wild Meadow");
    private static final List<String> GOODS = List.of(
            "Bicycles",
            "Books",
            "Ceramics",
            "Coffee",
            "Electronics",
            "Garden Tools",
            "Outdoor",
            "Records",
            "Stationery",
            "Textiles",
            "Toys");

    List<String> row() {
        SplittableRandom random = Draws.forRow(seed, Table.SELLER, id);
        return List.of(Long.toString(id), Draws.pick(random, BRANDS) + " " + Draws.pick(random, GOODS));
    }

    Stream<List<String>> contractRows(Instant now) {
        SplittableRandom random = Draws.forRow(seed, Table.CONTRACT, id);
        return Stream.of(random.nextInt(60, 720), random.nextInt(1, 30))
                .limit(id % 3)
                .map(daysAgo -> List.of(
                        Long.toString(id),
                        Times.text(now.minus(Duration.ofDays(daysAgo))),
                        BigDecimal.valueOf(random.nextInt(2, 26), 2).toString()));
    }
}
