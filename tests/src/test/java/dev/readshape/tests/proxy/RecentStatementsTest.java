package dev.readshape.tests.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.proxy.text.RecentStatements;
import dev.readshape.proxy.text.ScannedStatement;
import dev.readshape.proxy.text.StatementScanner;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("quick")
class RecentStatementsTest {
    private static final List<String> FORMS = List.of(
            "SELECT title, fee, 1 FROM course AS c WHERE id = # AND name like# LIMIT #",
            "SELECT title, fee, 2 FROM course AS c WHERE a=# OR #=b AND c = $1 AND d IN (#, $2) -- #",
            "select * from t where a between # and#",
            "select * from t where a = # # order by #; #");
    private static final List<String> COMMON = List.of("1", "77", "'a'", "'it''s'", "");
    private static final List<String> RARE = List.of(
            "3000000000",
            "99999999999999999999",
            "1.5",
            ".5",
            "1e3",
            "5x",
            " 5",
            "-1",
            "/**/5",
            "'open",
            "e'\\''",
            "'a'\n'b'",
            "$3",
            "1 /* readshape: pass */",
            "1; delete from t",
            "'é'",
            "(1)");

    @Test
    @SuppressWarnings("ReferenceEquality")
    void givesWhatAScanWould() {
        Random random = new Random(1);
        RecentStatements recent = new RecentStatements();
        int spared = 0;
        for (int i = 0; i < 20_000; i++) {
            String sql = Pattern.compile("#")
                    .matcher(pick(FORMS, random))
                    .replaceAll(hole -> Matcher.quoteReplacement(pick(random.nextInt(5) == 0 ? RARE : COMMON, random)));
            int from = random.nextInt(3);
            byte[] text = ("x".repeat(from) + sql + "9").getBytes(UTF_8);
            ScannedStatement found = recent.scan(text, from, text.length - 1, true);
            assertThat(describe(found))
                    .as(sql)
                    .isEqualTo(describe(StatementScanner.scan(text, from, text.length - 1, true)));
            spared += found.template() != null
                            && recent.scan(text, from, text.length - 1, true).template() == found.template()
                    ? 1
                    : 0;
        }
        assertThat(spared).isGreaterThan(5000);
    }

    private static String pick(List<String> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static List<Object> describe(ScannedStatement statement) {
        return Arrays.asList(
                statement.kind(),
                statement.template(),
                statement.parameters(),
                new String(statement.text(), UTF_8),
                statement.slots().stream()
                        .map(slot -> slot.type() + Arrays.toString(slot.items()))
                        .toList());
    }
}
