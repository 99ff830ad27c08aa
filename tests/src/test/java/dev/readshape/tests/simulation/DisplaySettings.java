package dev.readshape.tests.simulation;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.source.Jdbc;
import dev.readshape.testkit.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** PostgreSQL's settings for how values and names are printed, none of which may change an answer. */
final class DisplaySettings {
    private static final List<List<String>> CHOICES = List.of(
            List.of("TimeZone", "'Asia/Kathmandu'", "'America/St_Johns'"),
            List.of("DateStyle", "'German'", "'SQL, DMY'"),
            List.of("IntervalStyle", "iso_8601", "sql_standard", "postgres_verbose"),
            List.of("extra_float_digits", "0", "-10"),
            List.of("bytea_output", "'escape'"),
            List.of("xmlbinary", "hex"),
            List.of("quote_all_identifiers", "on"));

    private DisplaySettings() {}

    /** Gives the database unusual defaults, and returns the statements. */
    static String disturb(Database database, Dice dice) {
        String script = CHOICES.stream()
                .filter(any -> !dice.oneIn(3))
                .map(choice -> "ALTER DATABASE %s SET %s = %s;"
                        .formatted(database.name(), choice.get(0), dice.pick(choice.subList(1, choice.size()))))
                .collect(joining("\n"));
        database.execute(script);
        return script;
    }

    /** A connection that prints values as the manual shows them. */
    static Connection plainConnection(Database database) throws SQLException {
        Connection connection = database.connect();
        if (database.kind() == Database.Kind.POSTGRES) {
            Jdbc.execute(
                    connection,
                    "SET TimeZone = UTC; SET IntervalStyle = postgres; SET extra_float_digits = 1; SET bytea_output = hex; SET quote_all_identifiers = off; SET jit = off");
        }
        return connection;
    }
}
