package dev.readshape.postgres;

import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.sql.Expression;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * Finds the user's functions that are declared {@code IMMUTABLE}, although their text reads a table or the clock. PostgreSQL
 * takes the label on trust, and records nothing of what a body uses.
 */
final class MislabelledFunctions {
    /** It follows calls by name, without the comments and the strings. A body in standard SQL is a tree, with ids for names. */
    private static final String QUERY = """
            WITH RECURSIVE own AS (
              SELECT f.oid, proname, coalesce(proargnames, '{}') AS arguments, coalesce(prosqlbody::text, '') AS tree,
                lower(regexp_replace(prosrc, $$--[^\\n]*|/\\*([^*]|\\*+[^*/])*\\*+/|'[^']*'$$, ' ', 'g')) AS body
              FROM pg_proc f JOIN pg_language l ON l.oid = prolang
              WHERE f.oid >= 16384 AND lanname IN ('sql', 'plpgsql')),
            reached(root, oid) AS (
              SELECT proname, oid FROM own WHERE proname = ANY (?)
              UNION
              SELECT root, callee.oid FROM reached JOIN own caller USING (oid) JOIN own callee
                ON strpos(caller.tree, 'funcid ' || callee.oid || ' ') > 0
                  OR lower(callee.proname) IN (SELECT word[1] FROM regexp_matches(caller.body, '(\\w+)"?\\s*\\(', 'g') word))
            SELECT root || '() (declared IMMUTABLE, but it reads a table or the clock)'
            FROM reached JOIN own USING (oid)
            WHERE tree ~ ':relid [1-9]|SQLVALUEFUNCTION'
              OR EXISTS (SELECT FROM pg_proc clock WHERE clock.proname IN ('now', 'clock_timestamp', 'statement_timestamp')
                           AND (strpos(tree, 'funcid ' || clock.oid || ' ') > 0 OR body ~ ('\\m' || clock.proname || '\\s*\\(')))
              OR body ~ '\\m(execute|current_date|current_timestamp|localtimestamp)\\M'
              OR EXISTS (SELECT FROM regexp_matches(
                             regexp_replace(body, '\\m(distinct|(extract|substring|trim|overlay)\\s*\\([^()]*?)\\s+from\\M', '', 'g'),
                             '(\\m(?:from|join|table)\\M|(?<=\\mfrom\\M.*),)\\s*(?:only\\s+)?(?:"?\\w+"?\\.)?"?(\\w+)\\M(?!\\s*[(.])', 'g') word
                         JOIN pg_class ON lower(relname) = word[2] AND relkind IN ('r', 'p', 'v', 'm', 'f')
                         WHERE word[1] <> ',' OR word[2] <> ALL (arguments))""";

    private MislabelledFunctions() {}

    /** One of those that are called, in words that fit after "it uses". Any that is not labelled so must have been ruled out. */
    static Optional<String> among(List<Expression.Call> calls, Connection connection) throws SQLException {
        String[] names = calls.stream().map(Expression.Call::name).toArray(String[]::new);
        return names.length == 0
                ? Optional.empty()
                : Jdbc.strings(connection, QUERY, (Object) names).stream().findFirst();
    }
}
