package dev.readshape.examples.shipments;

import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;

/** A line of the price list. */
record Tariff(String code, String name, int baseCents, int centsPerKilogram) {
    static final int HEAVIEST_GRAMS = 31_500;
    static final List<Tariff> ALL = List.of(
            new Tariff("economy", "Economy, within five days", 349, 30),
            new Tariff("standard", "Standard, within three days", 499, 45),
            new Tariff("express", "Express, within two days", 899, 80),
            new Tariff("overnight", "Overnight", 1_499, 140));

    List<String> row() {
        return List.of(code, name);
    }

    Stream<List<String>> bandRows() {
        return Stream.of(500, 1_000, 2_000, 5_000, 10_000, 20_000, HEAVIEST_GRAMS)
                .map(maxGrams -> List.of(
                        code,
                        maxGrams.toString(),
                        BigDecimal.valueOf(baseCents + centsPerKilogram * maxGrams / 1_000, 2)
                                .toString()));
    }
}
