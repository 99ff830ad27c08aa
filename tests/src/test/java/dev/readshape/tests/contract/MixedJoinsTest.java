package dev.readshape.tests.contract;

import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Related rows whose columns differ in type or collation from those that they are compared with. */
class MixedJoinsTest {
    private static final String SHAPE = """
              post_#:
                from: post
                fields:
                  - tags: {many: tag_#, through: link_#, value: id}
                  - newest: {many: tag_#, through: link_#, order: id desc, limit: 2, value: id}
                  - total: {count: tag_#, through: link_#}
                  - named: {count: tag_#, through: link_#, where: "%s"}
            """;

    private static final String TABLES = """
            CREATE TABLE tag_#(id integer PRIMARY KEY, name %s UNIQUE);
            CREATE TABLE link_#(id integer PRIMARY KEY, post integer REFERENCES post, tag %s REFERENCES tag_#(name));
            INSERT INTO tag_# VALUES (1, 'a'), (2, 'A'), (3, '5'), (4, '05'), (5, 'b') ON CONFLICT DO NOTHING;
            INSERT INTO link_# VALUES (1, 1, 'a'), (2, 1, 'A'), (3, 2, '5'), (4, 2, '05'), (5, 2, 'b');
            """;

    private static final List<String> CHANGES = List.of(
            "INSERT INTO link_# VALUES (6, 1, '05'), (7, 2, 'A'), (8, 2, 'a');",
            "DELETE FROM link_# WHERE id IN (1, 4, 7);",
            "UPDATE tag_# SET id = id + 10;");

    @Test
    void sqliteComparesAsTheSearchedColumnDoes() {
        compare(
                Database.Kind.SQLITE,
                "PRAGMA foreign_keys = off;",
                "name || '' = parent.rank",
                List.of("text", "text COLLATE NOCASE", "integer", ""));
    }

    @Test
    void postgresComparesAsItsOperatorDoes() {
        compare(
                Database.Kind.POSTGRES,
                "CREATE EXTENSION citext;",
                "name = CAST(parent.rank AS text)",
                List.of("text", "citext"));
    }

    private static void compare(Database.Kind kind, String preamble, String condition, List<String> types) {
        List<String> tables = new ArrayList<>();
        for (String far : types) {
            for (String link : types) {
                // PostgreSQL takes no foreign key from text to citext.
                if (!far.equals("citext") || link.equals(far)) {
                    tables.add(TABLES.formatted(far, link).replace("#", "" + tables.size()));
                }
            }
        }
        try (Database database = kind.create();
                EngineFixture fixture =
                        new EngineFixture(database, "documents:\n" + forEach(tables, SHAPE.formatted(condition)))) {
            database.execute(preamble
                    + "CREATE TABLE post(id integer PRIMARY KEY, rank integer); INSERT INTO post VALUES (1, 1), (2, 5);"
                    + String.join("", tables));
            fixture.serve().assertHeldEqualsSql();
            for (String change : CHANGES) {
                database.execute(forEach(tables, change));
                fixture.sync();
                fixture.assertHeldEqualsSql();
            }
        }
    }

    private static String forEach(List<String> tables, String template) {
        StringBuilder all = new StringBuilder();
        for (int i = 0; i < tables.size(); i++) {
            all.append(template.replace("#", "" + i));
        }
        return all.toString();
    }
}
