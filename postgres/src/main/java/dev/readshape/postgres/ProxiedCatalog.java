package dev.readshape.postgres;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.sql.Token;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** What the catalog says of statements that run in other sessions than Readshape's. Any thread; all that takes a statement blocks. */
public final class ProxiedCatalog {
    /** Built-in functions that change the session, or run SQL that they are given. */
    private static final String ACTIVE_BUILT_INS =
            "^(set_config|ts_stat|ts_rewrite|(query|cursor|table|schema|database)_to_xml.*)$";

    /**
     * A function that is not immutable may call one that writes. So may a view or a policy that calls it, or that reads such a view.
     * No text shows where an operator, a cast or a domain's check applies, so one that may write gives the empty name.
     */
    private static final String ACTIVE_NAMES = """
            WITH RECURSIVE code AS (
              SELECT oid, proname, provolatile FROM pg_proc WHERE prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype)
                AND CASE WHEN oid < 16384 THEN proname ~ '%s' ELSE provolatile <> 'i' END),
            uses(relation, class, id, tree) AS (
              SELECT ev_class, tableoid, oid, ev_action::text FROM pg_rewrite WHERE oid >= 16384
              UNION ALL SELECT polrelid, tableoid, oid, polqual::text FROM pg_policy),
            edges AS (SELECT relation, refclassid, refobjid FROM uses JOIN pg_depend ON classid = class AND objid = id),
            active(oid) AS (
              SELECT relation FROM edges JOIN code ON refclassid = 'pg_proc'::regclass AND refobjid = code.oid
              UNION SELECT relation FROM uses JOIN code ON code.oid < 16384 AND strpos(tree, ':funcid ' || code.oid || ' ') > 0
              UNION SELECT relation FROM edges JOIN active ON refclassid = 'pg_class'::regclass AND refobjid = active.oid)
            SELECT proname::text FROM code
            UNION SELECT relname FROM active JOIN pg_class USING (oid)
            UNION SELECT proname FROM pg_aggregate JOIN pg_proc ON oid = aggfnoid WHERE ARRAY[aggtransfn, aggfinalfn]::oid[] && ARRAY(SELECT oid FROM code)
            UNION SELECT '' FROM code JOIN pg_depend ON refclassid = 'pg_proc'::regclass AND refobjid = code.oid
              WHERE provolatile = 'v' AND (classid IN ('pg_operator'::regclass, 'pg_cast'::regclass)
                OR classid = 'pg_constraint'::regclass AND objid IN (SELECT oid FROM pg_constraint WHERE contypid <> 0))""".formatted(ACTIVE_BUILT_INS);

    private static final String CALLABLE_NAMES = """
            SELECT proname::text FROM pg_proc UNION SELECT word FROM pg_get_keywords() UNION SELECT typname FROM pg_type WHERE typtype = 'b'""";

    /** The schemas of a path that have something other than a table by one of some names, in the path's order. */
    private static final String DEFINING_SCHEMAS = """
            WITH given AS (SELECT ?::text[] AS names, ?::text AS symbols)
            SELECT name FROM given, unnest(?::text[]) WITH ORDINALITY path(name, place) JOIN pg_namespace n ON nspname = name
            WHERE EXISTS (SELECT FROM pg_proc WHERE pronamespace = n.oid AND proname = ANY (names))
              OR EXISTS (SELECT FROM pg_type WHERE typnamespace = n.oid AND typrelid = 0 AND typname = ANY (names))
              OR EXISTS (SELECT FROM pg_collation WHERE collnamespace = n.oid AND collname = ANY (names))
              OR EXISTS (SELECT FROM pg_ts_config WHERE cfgnamespace = n.oid)
              OR EXISTS (SELECT FROM pg_operator WHERE oprnamespace = n.oid AND (strpos(symbols, oprname) > 0 OR oprname ~ '^([<>=]+|!?~~\\*?)$'))
            ORDER BY place""";

    /** An extension's operator may read a setting of its own, as those of pg_trgm do. */
    private static final String STABLE_OPERATORS =
            "SELECT DISTINCT oprname FROM pg_operator o JOIN pg_proc f ON f.oid = oprcode WHERE o.oid >= 16384 AND provolatile <> 'i'";

    private static final String MAY_READ = """
            SELECT NOT EXISTS (SELECT FROM unnest(?::text[]) relation WHERE has_table_privilege(r.oid, to_regclass(relation), 'SELECT') IS NOT TRUE)
              AND NOT EXISTS (SELECT FROM pg_proc f WHERE provolatile = 'i' AND proacl IS NOT NULL AND NOT has_function_privilege(r.oid, f.oid, 'EXECUTE'))
            FROM pg_roles r WHERE rolname = ?::name""";

    private final PostgresSource source;
    private final PostgresCatalog usual;
    private final List<String> usualSchemas;
    private final Set<String> activeNames;
    private final Set<String> callableNames;
    private final List<String> stableOperators;
    private final Map<Integer, String> typeNames = new ConcurrentHashMap<>();

    private ProxiedCatalog(PostgresSource source, PostgresCatalog usual, Connection connection) throws SQLException {
        this.source = source;
        this.usual = usual;
        usualSchemas = Jdbc.strings(connection, "SELECT unnest(current_schemas(true))");
        activeNames = Set.copyOf(Jdbc.strings(connection, ACTIVE_NAMES));
        callableNames = Set.copyOf(Jdbc.strings(connection, CALLABLE_NAMES));
        stableOperators = Jdbc.strings(connection, STABLE_OPERATORS);
    }

    static ProxiedCatalog read(PostgresSource source) {
        PostgresCatalog usual = (PostgresCatalog) source.catalog();
        return source.withConnection(connection -> new ProxiedCatalog(source, usual, connection));
    }

    /** Whether a {@code SELECT} with this name in it might write, or change its session. It does not block. */
    public boolean mayAct(String name, boolean isCalled) {
        return activeNames.contains(name) || activeNames.contains("") || (isCalled && !callableNames.contains(name));
    }

    /** Where Readshape's own sessions look for tables. */
    public List<String> usualSchemas() {
        return usualSchemas;
    }

    public Catalog usual() {
        return usual;
    }

    /** For statements that look for their tables in these schemas. */
    public Catalog under(List<String> schemas) {
        return schemas.equals(usualSchemas) ? usual : new PostgresCatalog(usual, schemas);
    }

    /** The name to cast to. */
    public String typeName(int id) {
        return typeNames.computeIfAbsent(
                id,
                absent -> source.withConnection(connection -> Jdbc.strings(
                                connection, "SELECT format_type(?::bigint::oid, -1)", Integer.toUnsignedLong(id))
                        .get(0)));
    }

    /** What could make a statement mean something else to such a session than to Readshape's, in words that fit after "it uses". */
    public Optional<String> findDifference(Statement statement, Description description, List<String> schemas) {
        List<Token.Plain> tokens = Stream.concat(Stream.of(statement), description.views().values().stream())
                .flatMap(each -> each.tokens().stream())
                .toList();
        String symbols = tokens.stream()
                .map(token -> token.is(Token.Kind.SYMBOL) ? token.text() : " ")
                .collect(joining());
        String[] names = tokens.stream()
                .map(token -> token.is(Token.Kind.WORD) ? token.text().toLowerCase(Locale.ROOT) : token.content())
                .toArray(String[]::new);
        boolean isAlike = schemas.equals(usualSchemas)
                || (description.ownFunctions().isEmpty()
                        && definingSchemas(names, symbols, schemas)
                                .equals(definingSchemas(names, symbols, usualSchemas)));
        return isAlike
                ? stableOperators.stream()
                        .filter(symbols::contains)
                        .findFirst()
                        .map("the operator %s, which reads a setting"::formatted)
                : Optional.of("a function, an operator or a type that depends on the session's search_path");
    }

    /** Whether a role may read all of each table and view behind a statement, and call whatever it might. */
    public boolean mayReadWhole(String role, Description description) {
        String[] relations = Stream.concat(
                        description.tables().stream().map(Table::name), description.views().keySet().stream())
                .map(TableName::sql)
                .toArray(String[]::new);
        return source.withConnection(
                        connection -> Jdbc.list(connection, MAY_READ, row -> row.getBoolean(1), relations, role))
                .contains(true);
    }

    private List<String> definingSchemas(String[] names, String symbols, List<String> path) {
        return source.withConnection(
                connection -> Jdbc.strings(connection, DEFINING_SCHEMAS, names, symbols, path.toArray(String[]::new)));
    }
}
