package dev.readshape.postgres;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.TextFunctions;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.sql.Token;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * What the server learns of a statement by preparing it, which neither plans nor runs it.
 *
 * @param parameterTypes their ids
 * @param relations the ids of those that it locked. No partition is locked before planning.
 */
record Preparation(List<Long> parameterTypes, List<Long> relations, boolean writes, boolean locksRows) {
    private static final String AMBIGUOUS_PARAMETER = "42P08";
    private static final String UNTYPED_PARAMETER = "42P18";
    private static final Pattern PARAMETER = Pattern.compile("\\$(\\d+)");

    /** These read functions, since the views over them would be among the locks. */
    private static final String FINDINGS = """
            SELECT ARRAY(SELECT unnest(parameter_types)::oid::bigint FROM pg_prepared_statement() WHERE name = '%1$s'),
                   coalesce(array_agg(relation::bigint), '{}'), bool_or(mode = 'RowExclusiveLock'), bool_or(mode = 'RowShareLock')
            FROM pg_lock_status() WHERE pid = pg_backend_pid() AND locktype = 'relation';
            DEALLOCATE %1$s""";

    /**
     * Starts a new read-only transaction, and leaves it open with the locks. The server types a parameter by its first use,
     * so a use that tells nothing, as in {@code :x IS NULL}, is left out. A parameter that no use types is text.
     */
    static Preparation of(Connection connection, Statement statement, @Nullable String searchPath) throws SQLException {
        String name = "readshape_" + UUID.randomUUID().toString().replace("-", "");
        List<Token.Plain> tokens = new ArrayList<>(statement.tokens());
        List<String> declared = new ArrayList<>(statement.parameters().stream()
                .map(each -> statement.types().getOrDefault(each, "unknown"))
                .toList());
        while (true) {
            String head =
                    "PREPARE " + name + (declared.isEmpty() ? "" : "(" + String.join(", ", declared) + ")") + " AS ";
            List<String> texts = tokens.stream()
                    .map(token -> statement.parameter(token) < 0
                            ? token.text()
                            : " $" + (statement.parameter(token) + 1) + " ")
                    .toList();
            try {
                return run(
                        connection,
                        head + texts.stream().map(PostgresDialect::escapeToken).collect(joining()),
                        name,
                        searchPath);
            } catch (PSQLException e) {
                int place = tokenAt(position(e) - head.length(), texts);
                Matcher parameter = PARAMETER.matcher(PostgresSource.message(e));
                if (AMBIGUOUS_PARAMETER.equals(e.getSQLState()) && statement.parameter(tokens.get(place)) >= 0) {
                    tokens.set(place, new Token.Plain(Token.Kind.WORD, " NULL "));
                } else if (!UNTYPED_PARAMETER.equals(e.getSQLState())
                        || !parameter.find()
                        || declared.set(Integer.parseInt(parameter.group(1)) - 1, "text")
                                .equals("text")) {
                    throw refusal(e, head + String.join("", texts));
                }
            }
        }
    }

    /** The mistake in some SQL, at its line. A failure that is not the statement's is thrown as it is. */
    static Statement.Refusal refusal(SQLException failure, String sql) throws SQLException {
        if (!PostgresSource.isMistake(failure)) {
            throw failure;
        }
        long line = sql.codePoints()
                .limit(position(failure))
                .filter(character -> character == '\n')
                .count();
        Statement.Refusal refusal = new Statement.Refusal(PostgresSource.message(failure), (int) line);
        refusal.initCause(failure);
        return refusal;
    }

    private static Preparation run(Connection connection, String prepare, String name, @Nullable String searchPath)
            throws SQLException {
        connection.rollback();
        Jdbc.execute(connection, "SET TRANSACTION READ ONLY");
        if (searchPath != null) {
            Jdbc.strings(connection, "SELECT set_config('search_path', ?, true)", searchPath);
        }
        try (java.sql.Statement sent = connection.createStatement()) {
            sent.setEscapeProcessing(false);
            // A prepared statement outlives its transaction, so the same message deallocates it.
            sent.execute(prepare + "; " + FINDINGS.formatted(name));
            sent.getMoreResults();
            try (ResultSet row = sent.getResultSet()) {
                row.next();
                return new Preparation(
                        List.of((Long[]) row.getArray(1).getArray()),
                        List.of((Long[]) row.getArray(2).getArray()),
                        row.getBoolean(3),
                        row.getBoolean(4));
            }
        }
    }

    /** In characters from 0, which also stands for none. */
    private static int position(SQLException failure) {
        ServerErrorMessage error = failure instanceof PSQLException known ? known.getServerErrorMessage() : null;
        return error == null ? 0 : Math.max(0, error.getPosition() - 1);
    }

    private static int tokenAt(int position, List<String> texts) {
        int place = 0;
        for (int end = TextFunctions.length(texts.get(0)); end <= position && place + 1 < texts.size(); ) {
            end += TextFunctions.length(texts.get(++place));
        }
        return place;
    }
}
