package dev.readshape.model.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
    @ParameterizedTest
    @CsvSource({"500ms, PT0.5S", "1.5 s, PT1.5S", "10m, PT10M", "4h, PT4H", "30d, P30D", "1y, P365D"})
    void durations(String text, Duration expected) {
        assertThat(Units.duration(text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"512MB, 512000000", "4GiB, 4294967296", "64kb, 64000", "1.5KiB, 1536", "1_000, 1000"})
    void sizes(String text, long expected) {
        assertThat(Units.bytes(text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"42/s, 42", "432000/d, 5", "0.5 / m, 0.008333333333333333"})
    void rates(String text, double expected) {
        assertThat(Units.perSecond(text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"999, 999 B", "1000, 1.0 KB", "999999, 1.0 MB", "4294967296, 4.3 GB", "0, 0 B"})
    void sizesForPeople(long bytes, String expected) {
        assertThat(Units.formatBytes((double) bytes)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "0", "0s", "-1s", "1e3", "s", "1 x", "0.0001s", "99999999999999999999", "99999999999y", "٣s"
            })
    void anythingElseIsRefusedWithAnExample(String text) {
        List<Function<String, Object>> parsers = List.of(Units::duration, Units::bytes, Units::count, Units::perSecond);
        parsers.forEach(parser -> assertThatThrownBy(() -> parser.apply(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith("write a"));
    }
}
