package dev.readshape.writes.append;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.readshape.fuzz.Inputs;
import dev.readshape.fuzz.Sample;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.testkit.Database;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** A body is refused as the client's mistake, or gives rows with a value for each of their columns. */
class RowFuzzTest {
    private static final String MODEL =
            "appends: {a: {table: sample, fields: [id, price, name, flag, mood, raw, doc, tags]}}";
    private static final List<RowParser> PARSERS = Stream.of(Database.Kind.values())
            .map(kind -> new RowParser(Sample.on(kind)
                    .check(Sample.parse(MODEL.getBytes(UTF_8)))
                    .model()
                    .appends()
                    .get(0)))
            .toList();

    static Stream<byte[]> bodies() {
        return Inputs.of(
                "{\"id\": 1, \"price\": -1.5e3, \"name\": \"é\\ud83d\\ude00\\n\", \"flag\": true, \"raw\": \"\\\\x00ff\"}",
                "[{\"id\": 1, \"doc\": {\"a\": [1.0, null, \"\\u00e9\"]}}, {\"tags\": [\"a\"], \"mood\": null}, {\"id\": 2}]");
    }

    @MethodSource("bodies")
    @FuzzTest
    void append(byte[] body) {
        for (RowParser parser : PARSERS) {
            try {
                parser.parse(body)
                        .forEach(rows -> rows.values().forEach(row -> {
                            assertThat(row).hasSameSizeAs(rows.columns());
                            row.forEach(value -> assertThat(value.json()).isNotEmpty());
                        }));
            } catch (ReadshapeException e) {
                assertThat(e.code()).isIn(ErrorCode.INVALID_ARGUMENT, ErrorCode.TOO_LARGE);
            }
        }
    }
}
