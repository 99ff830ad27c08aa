package dev.readshape.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.value.Collation;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class MatchSorterTest {
    private static final ColumnType LINGUISTIC = ColumnType.TEXT.with(Collation.LINGUISTIC, "");

    @Test
    void theSourceOrdersAHundredThousandMatchesAndMoreWhereValuesRepeat() {
        assertThat(first(LINGUISTIC, 10_000, 100_000, n -> "" + (100_000 - n))).startsWith(99_999L, 99_998L);
        assertThat(first(LINGUISTIC, 2, 150_000, n -> "" + (9 - n % 10))).containsExactly(9L, 19L);
        assertThatThrownBy(() -> first(LINGUISTIC, 2, 100_001, n -> "" + n))
                .hasMessage("the source would have to order more than 100000 matches");
    }

    @Test
    void onlyTheValuesUpToThePagesEndMustFit() {
        IntFunction<String> large = n -> (char) ('z' - n) + "x".repeat(1 << 20);

        assertThat(first(ColumnType.TEXT, 2, 26, large)).containsExactly(25L, 24L);
        assertThatThrownBy(() -> first(ColumnType.TEXT, 9, 26, large)).hasMessageContaining("more than 8 MiB");
    }

    /** The keys count from 0. This source orders texts as the numbers that they spell. */
    private static List<Long> first(ColumnType type, int wanted, int matches, IntFunction<String> text) {
        MatchSorter sorter = new MatchSorter(
                List.of(new Plan.Order(new Expr.Input(0, type), false, false)),
                1,
                wanted,
                (same, values) -> values.stream()
                        .mapToInt(
                                value -> Integer.parseInt(value.values().get(0).asText()))
                        .toArray());
        for (int n = 0; n < matches; n++) {
            sorter.add(new Match(
                    new Candidate(Key.of(Value.of(n)), 1, 0),
                    Key.of(Value.of(text.apply(n))).bytes()));
        }
        return sorter.first().stream()
                .map(candidate -> candidate.key().values().get(0).asLong())
                .toList();
    }
}
