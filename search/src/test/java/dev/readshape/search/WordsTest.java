package dev.readshape.search;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WordsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            São PAULO           | sao paulo
            Tromsø, STRAẞE 5    | tromso strasse 5
            İstanbul ıssız      | istanbul issiz
            l'église (TR-1)     | l eglise tr 1
            "(oslo AND -x:y*    | oslo and x y
            ΟΔΌΣ οδός           | οδοσ οδοσ
            Ёлка                | елка
            ＡＢＣ ﬁn           | abc fin
            हिन्दी भाषा           | हिन्दी भाषा
            서울 특별시         | 서울 특별시
            東京都abc           | 東 東京 京 京都 都 abc
            ガー。ド            | ガ ガー ー ド
            """)
    void foldsAndCuts(String text, String terms) {
        assertThat(terms(text)).containsExactly(terms.split(" ", -1));
    }

    @Test
    void anAccentCountsTheSameWhetherOrNotItIsComposed() {
        assertThat(terms("Sa\u0303o")).isEqualTo(terms("S\u00E3o"));
    }

    @Test
    void aWordTooLongForLuceneCountsByItsBeginning() {
        assertThat(terms("я".repeat(40_000) + " end")).containsExactly("я".repeat(128), "end");
    }

    private static List<String> terms(String text) {
        List<String> terms = new ArrayList<>();
        Words.addTo(terms, text);
        return terms;
    }
}
