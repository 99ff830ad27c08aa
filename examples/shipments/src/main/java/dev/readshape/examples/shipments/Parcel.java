package dev.readshape.examples.shipments;

import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;

/** One shipment and its journey, which follow from a seed and the shipment's number alone. */
record Parcel(
        long number, int sellerId, String tariff, int weightGrams, int postcode, String from, String hub, String to) {
    private static final List<String> CITIES = List.of(
            "Amsterdam",
            "Antwerp",
            "Barcelona",
            "Birmingham",
            "Bologna",
            "Bordeaux",
            "Bratislava",
            "Copenhagen",
            "Düsseldorf",
            "Edinburgh",
            "Frankfurt",
            "Gothenburg",
            "Hamburg",
            "Helsinki",
            "Innsbruck",
            "Kraków",
            "Leipzig",
            "Lisbon",
            "Ljubljana",
            "Luxembourg",
            "Málaga",
            "Manchester",
            "Marseille",
            "Rotterdam",
            "Salzburg",
            "Stockholm",
            "Strasbourg",
            "Stuttgart",
            "Thessaloniki",
            "Toulouse",
            "Valencia",
            "Zürich");
    private static final List<String> STATES =
            List.of("announced", "picked_up", "sorted", "in_transit", "at_depot", "out_for_delivery", "delivered");
    private static final int LIGHTEST_GRAMS = 50;

    static Parcel of(long seed, long number, int sellers) {
        SplittableRandom random = Draws.forRow(seed, Table.SHIPMENT, number);
        // Most parcels are light.
        double heaviness = Math.pow(random.nextDouble(), 4);
        return new Parcel(
                number,
                random.nextInt(sellers) + 1,
                Draws.pick(random, Tariff.ALL).code(),
                LIGHTEST_GRAMS + (int) (heaviness * (Tariff.HEAVIEST_GRAMS - LIGHTEST_GRAMS)),
                random.nextInt(10_000, 100_000),
                Draws.pick(random, CITIES),
                Draws.pick(random, CITIES),
                Draws.pick(random, CITIES));
    }

    List<String> shipmentRow(Instant createdAt) {
        return List.of(
                Shipments.trackingNo(number),
                Integer.toString(sellerId),
                tariff,
                Integer.toString(weightGrams),
                postcode + " " + to,
                Times.text(createdAt));
    }

    List<String> eventRow(int seq, Instant at) {
        return List.of(
                Shipments.trackingNo(number),
                Integer.toString(seq),
                STATES.get(seq - 1),
                location(seq),
                Times.text(at));
    }

    private String location(int seq) {
        return switch (seq) {
            case 1, 2 -> from + " warehouse";
            case 3 -> from + " sorting centre";
            case 4 -> hub + " hub";
            case 5 -> to + " parcel depot";
            case 6 -> to + " route " + postcode % 100;
            default -> postcode + " " + to;
        };
    }
}
