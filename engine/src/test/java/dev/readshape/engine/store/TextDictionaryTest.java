package dev.readshape.engine.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.CellWriter;
import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextDictionaryTest {
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void anyCellsComeBackAsTheyWereAlsoFromAStoredDictionary(long seed) throws IOException {
        Random random = new Random(seed);
        TextDictionary dictionary = new TextDictionary();
        List<byte[]> rows = Stream.generate(() -> row(random)).limit(40_000).toList();
        List<byte[]> shortened =
                rows.stream().map(row -> dictionary.shorten(row, 1)).toList();
        Output out = new Output();
        dictionary.writeTo(out);
        TextDictionary stored = new TextDictionary();
        stored.readFrom(new Input(out.toByteArray()));

        for (int i = 0; i < rows.size(); i++) {
            Buffer buffer = new Buffer().put("before").put(shortened.get(i));
            assertThat(buffer.toArray(stored.expand(buffer, 6, 7))).isEqualTo(rows.get(i));
        }
        assertThat(bytes(shortened)).isLessThan(bytes(rows) * 9 / 10);
    }

    @Test
    void textsThatOccurOnceTakeNoRoomAndHideNoCommonOne() {
        TextDictionary dictionary = new TextDictionary();
        byte[] common = Key.of(Value.of("delivered")).bytes();
        for (int i = 0; i < 200_000; i++) {
            dictionary.shorten(
                    i % 100 == 0 ? common : Key.of(Value.of("unique " + i)).bytes(), 0);
        }
        assertThat(dictionary.shorten(common, 0)).hasSize(TextDictionary.CODE_BYTES);
        assertThat(dictionary.bytes()).isLessThan(9000);
    }

    /** It starts with a byte that is no cell, and has decimals with the tag that a code has. */
    private static byte[] row(Random random) {
        Buffer row = new Buffer().put(Cells.CODE_TAG);
        for (int cells = random.nextInt(6); cells > 0; cells--) {
            switch (random.nextInt(6)) {
                case 0 -> CellWriter.decimal(random.nextInt(256) - 128, random.nextInt(19), row);
                case 1 -> CellWriter.integer(random.nextLong() >> random.nextInt(64), row);
                case 2 -> CellWriter.text("é\"".repeat(random.nextInt(3)) + "x".repeat(random.nextInt(140)), row);
                default -> CellWriter.text("a place whose number is " + random.nextInt(600), row);
            }
        }
        return row.toArray();
    }

    private static int bytes(List<byte[]> rows) {
        return rows.stream().mapToInt(row -> row.length).sum();
    }
}
