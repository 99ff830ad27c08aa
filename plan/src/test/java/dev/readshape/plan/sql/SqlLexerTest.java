package dev.readshape.plan.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SqlLexerTest {
    @Test
    void bracketsQuoteNamesOnlyWhereTheDatabaseSaysSo() {
        assertThat(texts("[a b]+`c``d`", true)).containsExactly("[a b]", "+", "`c``d`");
        assertThat(texts("tags[1]", false)).containsExactly("tags", "[", "1", "]");
    }

    @Test
    void aDollarOpensAQuoteOnlyWithItsTag() {
        assertThat(texts("$1||$a$it's $$ $a$||a$b$", false))
                .containsExactly("$", "1", "||", "$a$it's $$ $a$", "||", "a$b$");
    }

    @Test
    void aQueryTakesNoParameterInTheDatabasesOwnSpelling() {
        for (String parameter : List.of("?", "?1", "@a", "#a", "$a", ":1")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Statement.parse("SELECT " + parameter, true))
                    .withMessageContaining("not written as :name");
        }
        assertThat(Statement.parse("SELECT a # b, c ? 'd', @ e FROM t WHERE f = :g", false)
                        .parameters())
                .containsExactly("g");
    }

    @Test
    void whateverIsLeftOpenIsRefused() {
        for (String open : List.of("'a", "\"a", "/* a", "[a", "`a", "$$a", "$tag$a")) {
            assertRefused("1 + " + open, true);
        }
    }

    @Test
    void aHugeRunOfOpenQuotesIsRefused() {
        assertRefused("[".repeat(1 << 20), true);
        assertRefused(IntStream.range(0, 50_000).mapToObj(SqlLexerTest::tag).collect(joining(" ")), false);
    }

    private static String tag(int number) {
        return "$" + Integer.toBinaryString(number).replace('0', 'a').replace('1', 'b') + "$";
    }

    private static void assertRefused(String sql, boolean bracketsQuoteNames) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SqlLexer.tokens(sql, bracketsQuoteNames))
                .withMessageContaining("close the quote");
    }

    private static List<String> texts(String sql, boolean bracketsQuoteNames) {
        return SqlLexer.tokens(sql, bracketsQuoteNames).stream()
                .map(Token::text)
                .toList();
    }
}
