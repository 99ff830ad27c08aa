package dev.readshape.tests.soak;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The soak's judge accepts what the guarantees allow, and nothing else. */
@Tag("quick")
class HistoryTest {
    private final History history = new History();

    /** Each commit moves one unit from the first account to the second. */
    @BeforeEach
    void commitThree() {
        for (int version = 1; version <= 3; version++) {
            Map<Integer, JsonNode> accounts = Map.of(1, Json.parse("-" + version), 2, Json.parse("" + version));
            history.propose(version, new History.State(accounts, List.of()));
            history.confirm(version);
        }
    }

    @Test
    void halfATransactionIsWrongEvenWithItsAge() {
        assertThatThrownBy(() -> check(history.ask(false), true, "[-2, 1]"))
                .hasMessageContaining("Nor does an earlier");
    }

    @Test
    void onlyOverlappingOrAgedAnswersMayGoBack() {
        History.Question overlapping = history.ask(false);
        check(history.ask(false), false, "[-2, 2]");
        check(overlapping, false, "[-1, 1]");
        check(history.ask(false), true, "[-1, 1]");
        assertThatThrownBy(() -> check(history.ask(false), false, "[-1, 1]")).hasMessageContaining("back to version 1");
    }

    @Test
    void aFreshAnswerShowsTheLastCommit() {
        assertThatThrownBy(() -> check(history.ask(true), false, "[-2, 2]")).hasMessageContaining("back to version 2");
        check(history.ask(true), false, "[-3, 3]");
    }

    private static void check(History.Question question, boolean aged, String answer) {
        question.check(
                List.of("1", "2"),
                aged,
                Json.parse(answer),
                state -> Json.array(Stream.of(state.account(1), state.account(2))));
    }
}
