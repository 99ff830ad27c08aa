package dev.readshape.tests.packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.spec.ModelSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The JSON Schema that editors use must say what the parser says. */
@Tag("quick")
class ModelSchemaTest {
    private static final Path ROOT = Path.of(System.getProperty("readshape.root"));
    private static final Path FILE = ROOT.resolve("packaging/readshape.schema.json");
    private static final Pattern CHOICES = Pattern.compile("unknown option zzzzzzzzzz\\s+use one of: ([\\w, ]+)");

    @TempDir
    Path folder;

    static List<Path> examples() throws IOException {
        try (Stream<Path> files = Files.walk(ROOT.resolve("examples"), 2)) {
            return files.filter(file -> file.endsWith("readshape.yaml")).toList();
        }
    }

    @ParameterizedTest
    @MethodSource("examples")
    void acceptsEachExample(Path model) throws IOException {
        assertThat(schema().validate(Files.readString(model), InputFormat.YAML)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "documents: {a: {fields: [x]}}",
                "documents: {a: {from: t, fields: []}}",
                "documents: {a: {from: t, fields: [x], load: later}}",
                "documents: {a: {from: t, fields: [x], keep: 30d}}",
                "documents: {a: {from: t, fields: [{x: {one: u}}]}}",
                "documents: {a: {from: t, fields: [{x: {many: u, value: v, limit: 0}}]}}",
                "documents: {a: {from: t, fields: [x], access: {}}}",
                "documents: {a: {from: t, fields: [x], access: private}}",
                "sinks: {s: {redis: r, kafka: k, documents: [a]}}"
            })
    void refusesWhatTheParserRefuses(String yaml) throws IOException {
        assertThatThrownBy(() -> parse(yaml)).isInstanceOf(ModelException.class);
        assertThat(schema().validate(yaml, InputFormat.YAML)).isNotEmpty();
    }

    /** The parser lists its options when it meets one that is like none of them. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''       | {?}
            document | documents: {a: {from: t, fields: [x], ?}}
            list     | lists: {a: {from: t, fields: [x], ?}}
            query    | queries: {a: {sql: SELECT 1, ?}}
            counter  | counters: {a: {table: t, column: c, ?}}
            append   | appends: {a: {table: t, fields: [x], ?}}
            sink     | sinks: {a: {redis: r, documents: [x], ?}}
            proxy    | proxy: {tables: all, ?}
            one      | documents: {a: {from: t, fields: {x: {one: u, value: v, ?}}}}
            many     | documents: {a: {from: t, fields: {x: {many: u, value: v, ?}}}}
            count    | documents: {a: {from: t, fields: {x: {count: u, ?}}}}
            sum      | documents: {a: {from: t, fields: {x: {sum: u.v, ?}}}}
            min      | documents: {a: {from: t, fields: {x: {min: u.v, ?}}}}
            max      | documents: {a: {from: t, fields: {x: {max: u.v, ?}}}}
            avg      | documents: {a: {from: t, fields: {x: {avg: u.v, ?}}}}
            sql      | documents: {a: {from: t, fields: {x: {sql: v, ?}}}}
            """)
    void namesTheParsersOptions(String definition, String yaml) throws IOException {
        JsonNode root = new ObjectMapper().readTree(FILE.toFile());
        JsonNode options = definition.isEmpty() ? root : root.get("definitions").get(definition);
        String complaint =
                catchThrowable(() -> parse(yaml.replace("?", "zzzzzzzzzz: 1"))).getMessage();
        Matcher choices = CHOICES.matcher(complaint);

        assertThat(choices.find()).as(complaint).isTrue();
        assertThat(options.get("properties").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrder(choices.group(1).split(", ", -1));
    }

    private ModelSpec parse(String yaml) throws IOException {
        return ModelSpec.read(Files.writeString(folder.resolve("readshape.yaml"), yaml), Map.of());
    }

    private static Schema schema() throws IOException {
        return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(Files.readString(FILE));
    }
}
