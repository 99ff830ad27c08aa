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
        assertThat(texts("[a b]+`c``d`", SqlLexer.SQLITE)).containsExactly("[a b]", "+", "`c``d`");
        assertThat(texts("tags[1]", SqlLexer.POSTGRES)).containsExactly("tags", "[", "1", "]");
    }

    @Test
    void commentsAndQuotesEndWhereTheDatabaseEndsThem() {
        assertThat(texts("a /* /* */ b */ -- c\rd", SqlLexer.POSTGRES)).containsExactly("a", " ", "d");
        assertThat(texts("a /* /* */ b -- c\rd", SqlLexer.SQLITE)).containsExactly("a", " ", "b", " ");
        assertThat(texts("e'\\'||'b'", SqlLexer.SQLITE)).containsExactly("e", "'\\'", "||", "'b'");
    }

    @Test
    void aDollarOpensAQuoteOnlyWithItsTag() {
        assertThat(texts("$1||$a$it's $$ $a$||a$b$", SqlLexer.POSTGRES))
                .containsExactly("$", "1", "||", "$a$it's $$ $a$", "||", "a$b$");
    }

    @Test
    void aQueryTakesNoParameterInTheDatabasesOwnSpelling() {
        for (String parameter : List.of("?", "?1", "@a", "#a", "$a", ":1")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Statement.parse("SELECT " + parameter, SqlLexer.SQLITE))
                    .withMessageContaining("not written as :name");
        }
        assertThat(Statement.parse("SELECT a # b, c ? 'd', @ e FROM t WHERE f = :g", SqlLexer.POSTGRES)
                        .parameters())
                .containsExactly("g");
    }

    @Test
    void whateverIsLeftOpenIsRefused() {
        for (String open : List.of("'a", "\"a", "/* a", "/*/", "[a", "`a")) {
            assertRefused("1 + " + open, SqlLexer.SQLITE);
        }
        for (String open : List.of("'a", "\"a", "/* a", "/* /* a */", "$$a", "$tag$a")) {
            assertRefused("1 + " + open, SqlLexer.POSTGRES);
        }
    }

    @Test
    void aHugeRunOfOpenQuotesIsRefused() {
        assertRefused("[".repeat(1 << 20), SqlLexer.SQLITE);
        assertRefused(IntStream.range(0, 50_000).mapToObj(SqlLexerTest::tag).collect(joining(" ")), SqlLexer.POSTGRES);
    }

    private static String tag(int number) {
        return "$" + Integer.toBinaryString(number).replace('0', 'a').replace('1', 'b') + "$";
    }

    private static void assertRefused(String sql, SqlLexer lexer) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> lexer.tokens(sql))
                .withMessageContaining("close the quote");
    }

    private static List<String> texts(String sql, SqlLexer lexer) {
        return lexer.tokens(sql).stream().map(Token::text).toList();
    }
}
