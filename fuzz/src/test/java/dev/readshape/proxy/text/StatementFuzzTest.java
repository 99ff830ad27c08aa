package dev.readshape.proxy.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.readshape.fuzz.Inputs;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** A query's template, with its own values put back, has that same template. What is shown of it holds no constant. */
class StatementFuzzTest {
    static Stream<byte[]> statements() {
        return Inputs.of(
                "SELECT a, 'x' /* b /* c */ */ FROM \"t\"\"\" WHERE id = -1.5e3 AND n NOT IN ('it''s', '') AND 5 = m -- d\nORDER BY 1 LIMIT $2 OFFSET $1;",
                "WITH w AS (TABLE t) SELECT $q$ ' $q$, E'\\'' FROM w WHERE lower(s) = lower('É') AND u IN ('1'::uuid) AND i IN ($1, $2)",
                "SELECT $1 FROM f(2)",
                "begin isolation level read committed; deallocate \"s\"");
    }

    @MethodSource("statements")
    @FuzzTest
    void statement(byte[] bytes) {
        ScannedStatement scanned = scan(new String(bytes, UTF_8).replace('\0', ' '));
        Template template = scanned.template();
        if (template == null) {
            return;
        }
        assertThat(template.slots())
                .isEqualTo(scanned.slots().stream().map(Slot::type).toList());
        assertThat(Template.of(template.saved())).isEqualTo(template);
        assertThat(template.isHarmless((name, isCalled) -> name.equals("f"))
                        && template.shown().matches("(?s)[^\"]*\\bFROM f\\(.*"))
                .isFalse();
        assertThat(template.shown().replaceAll("\"[^\"]*\"?", "")).doesNotContain("'");
        if (scanned.slots().stream().noneMatch(slot -> slot.type().isList())) {
            assertThat(scan(template.sql(index -> value(scanned, scanned.slots().get(index))))
                            .template())
                    .isEqualTo(template);
        }
    }

    private static String value(ScannedStatement scanned, Slot slot) {
        int[] items = slot.items();
        return slot.type().isBound()
                ? "$" + (items[0] + 1)
                : new String(scanned.text(), items[0], items[1] - items[0], UTF_8);
    }

    private static ScannedStatement scan(String sql) {
        byte[] text = sql.getBytes(UTF_8);
        return StatementScanner.scan(text, 0, text.length, true);
    }
}
