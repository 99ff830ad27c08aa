package dev.readshape.tests.simulation;

import dev.readshape.testkit.Database;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;

/** The seeds to run. {@code -Dreadshape.seeds=100-500}, or a single number, chooses others. */
public final class Seeds {
    private Seeds() {}

    public static LongStream chosen(int usualCount) {
        String[] range =
                System.getProperty("readshape.seeds", "1-" + usualCount).split("-", 2);
        return LongStream.rangeClosed(Long.parseLong(range[0]), Long.parseLong(range[range.length - 1]));
    }

    static Stream<Arguments> onEachDatabase(int usualCount) {
        return chosen(usualCount)
                .boxed()
                .flatMap(seed -> Stream.of(Database.Kind.values()).map(kind -> Arguments.of(kind, seed)));
    }
}
