package dev.readshape.tests.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.search.Search;
import dev.readshape.search.SearchHit;
import dev.readshape.search.SearchQuery;
import dev.readshape.search.Searches;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Database.Kind;
import dev.readshape.tests.support.EngineFixture;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A search's {@code order} and {@code select} over a column of each of the simulation's types. */
class SearchOrderByTypeTest {
    private static final int ROWS = 30;
    private static final Map<String, String> DIRECTIONS = Map.of(
            "", "",
            ".desc", "DESC",
            ".nullsfirst", "NULLS FIRST",
            ".asc.nullslast", "NULLS LAST",
            ".desc.nullsfirst", "DESC NULLS FIRST",
            ".desc.nullslast", "DESC NULLS LAST");

    @ParameterizedTest
    @CsvSource({"POSTGRES, 100000000", "POSTGRES, 1", "SQLITE, 100000000", "SQLITE, 1"})
    void ordersAsTheDatabaseDoesOrRefuses(Kind kind, long memoryBytes) {
        List<Type> types = Type.ofValues(kind);
        String model = "documents: {thing: {from: thing, search: word, fields: [word, %s]}}"
                .formatted(each(types, i -> "c" + i));
        try (Database database = kind.create();
                EngineFixture engine = new EngineFixture(database, model)) {
            fill(database, types);
            engine.memoryBytes(memoryBytes).serve().sync();
            Search search = engine.engine().feature(Searches.class).search("thing");

            for (int i = 0; i < types.size(); i++) {
                Type type = types.get(i);
                String column = "c" + i;
                if (!type.traits().contains(Type.Trait.ORDERED) || type.sql().endsWith("[]")) {
                    assertThatThrownBy(() -> find(search, "order", column), type.sql())
                            .isInstanceOfSatisfying(
                                    ReadshapeException.class,
                                    failure -> assertThat(failure.code()).isEqualTo(ErrorCode.INVALID_ARGUMENT));
                    continue;
                }
                DIRECTIONS.forEach((modifiers, sql) -> assertThat(find(search, "order", column + modifiers))
                        .as("%s%s", type.sql(), modifiers)
                        .extracting(hit -> hit.key().values().get(0).plain())
                        .isEqualTo(database.column(
                                "SELECT id FROM thing WHERE word = 'oak' ORDER BY %s %s, id".formatted(column, sql))));
            }

            assertThat(find(search, "select", "word," + each(types, i -> "c" + i)))
                    .hasSize(ROWS - ROWS / 10)
                    .allSatisfy(hit -> assertThat(new String(hit.document(), UTF_8))
                            .isEqualTo(engine.read(
                                            "thing", hit.key().values().get(0).plain())
                                    .json()));
        }
    }

    private static List<SearchHit> find(Search search, String parameter, String value) {
        return search.findBlocking(new SearchQuery("oak", Map.of(parameter, List.of(value)), 0, ROWS))
                .hits();
    }

    private static void fill(Database database, List<Type> types) {
        if (database.kind() == Kind.POSTGRES) {
            database.execute(Type.POSTGRES_DEFINITIONS);
        }
        database.execute("CREATE TABLE thing (id int PRIMARY KEY, word text, %s)"
                .formatted(each(types, i -> "c" + i + " " + types.get(i).sql())));
        for (int id = ROWS; id > 0; id--) {
            int row = id;
            database.execute("INSERT INTO thing VALUES (%d, '%s', %s)"
                    .formatted(id, id % 10 == 0 ? "elm" : "oak", each(types, i -> literal(types.get(i), row))));
        }
    }

    private static String literal(Type type, int row) {
        int choice = row % (type.literals().size() + 1);
        return choice == 0 ? "NULL" : type.literals().get(choice - 1);
    }

    private static String each(List<Type> types, IntFunction<String> text) {
        return IntStream.range(0, types.size()).mapToObj(text).collect(joining(", "));
    }
}
