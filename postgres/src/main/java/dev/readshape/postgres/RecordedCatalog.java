package dev.readshape.postgres;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.Semantics;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.source.Inspection;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.postgres.semantics.PostgresSemantics;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Notes what a catalog answers while a model is bound, and answers the same to a server that starts while the source is down. */
final class RecordedCatalog implements Catalog.Recording {
    private static final String SCHEMA = "schema";

    /** The keys of a map in JSON are text, so the inspection's tables stand beside it. */
    public record Schema(
            List<Table> tables, Inspection inspection, List<TableName> inspected, List<Inspection.TableState> states) {}

    /** The same for a description's views. */
    public record Described(Description description, List<TableName> views, List<Statement> definitions) {}

    /** Any number of names or reasons. */
    public record Texts(List<String> texts) {}

    private final CatalogAnswers answers;

    /** It throws while the source is down. */
    private final Supplier<PostgresCatalog> live;

    private final List<Table> tables;
    private final Semantics semantics;

    /** The tables and views that statements have named. */
    private final Set<TableName> described = ConcurrentHashMap.newKeySet();

    RecordedCatalog(PostgresCatalog live) {
        this(new CatalogAnswers(), () -> live, live.tables());
    }

    private RecordedCatalog(CatalogAnswers answers, Supplier<PostgresCatalog> live, List<Table> tables) {
        this.answers = answers;
        this.live = live;
        this.tables = tables;
        semantics = new PostgresSemantics(
                new RecordedEnvironment(answers, () -> live.get().environment()));
    }

    static Source.Recalled recall(String saved, ReadshapeException outage) throws IOException {
        CatalogAnswers answers = CatalogAnswers.parse(saved);
        Schema schema = answers.get(SCHEMA, Schema.class, () -> {
            throw outage;
        });
        Supplier<PostgresCatalog> absent = () -> {
            throw outage;
        };
        return new Source.Recalled(
                new RecordedCatalog(answers, absent, schema.tables()),
                schema.inspection().withTables(zip(schema.inspected(), schema.states())));
    }

    @Override
    public String save(Set<TableName> used, Inspection inspection) {
        answers.put(
                SCHEMA,
                new Schema(
                        tables.stream()
                                .filter(table -> used.contains(table.name()) || described.contains(table.name()))
                                .toList(),
                        inspection.withTables(Map.of()),
                        List.copyOf(inspection.tables().keySet()),
                        List.copyOf(inspection.tables().values())));
        return answers.save();
    }

    @Override
    public List<Table> tables() {
        return tables;
    }

    @Override
    public Semantics semantics() {
        return semantics;
    }

    @Override
    public SqlLexer lexer() {
        return SqlLexer.POSTGRES;
    }

    @Override
    public String nullOf(ColumnType type) {
        return PostgresTypes.nullOf(type);
    }

    @Override
    public boolean hasRowSecurity(Table table) {
        return ask(Boolean.class, catalog -> catalog.hasRowSecurity(table), "row security", table.sql());
    }

    @Override
    public boolean hasIndexOn(Table table, List<Column> columns) {
        return ask(Boolean.class, catalog -> catalog.hasIndexOn(table, columns), "index", table.sql(), sql(columns));
    }

    @Override
    public boolean canIndexConcurrently(Table table) {
        return ask(Boolean.class, catalog -> catalog.canIndexConcurrently(table), "concurrently", table.sql());
    }

    @Override
    public Optional<String> whyLeftOut(Table table) {
        return live.get().whyLeftOut(table);
    }

    @Override
    public ColumnType typeOf(String expression, @Nullable Table row, @Nullable Table parent) {
        return ask(
                ColumnType.class,
                catalog -> catalog.typeOf(expression, row, parent),
                "type",
                sql(row),
                sql(parent),
                expression);
    }

    @Override
    public Optional<String> findUnstable(Expression expression, Table row, @Nullable Table parent) {
        return askTexts(
                        catalog -> catalog.findUnstable(expression, row, parent).stream()
                                .toList(),
                        "unstable",
                        sql(row),
                        sql(parent),
                        probe(expression.tokens()))
                .stream()
                .findFirst();
    }

    @Override
    public String definitionsBehind(String sql) {
        return ask(String.class, catalog -> catalog.definitionsBehind(sql), "definitions", sql);
    }

    @Override
    public Description describe(Statement statement) {
        Described answer = ask(
                Described.class,
                catalog -> {
                    Description found = catalog.describe(statement);
                    return new Described(
                            found.withViews(Map.of()),
                            List.copyOf(found.views().keySet()),
                            List.copyOf(found.views().values()));
                },
                "description",
                new TreeMap<>(statement.types()).toString(),
                statement.toString());
        described.addAll(answer.views());
        answer.description().tables().forEach(table -> described.add(table.name()));
        return answer.description().withViews(zip(answer.views(), answer.definitions()));
    }

    @Override
    public Set<String> ownFunctions(List<Token> tokens) {
        return Set.copyOf(askTexts(catalog -> catalog.ownFunctions(tokens), "functions", probe(tokens)));
    }

    private <T> T ask(Class<T> type, Function<Catalog, T> question, String... wording) {
        return answers.get(Arrays.toString(wording), type, () -> question.apply(live.get()));
    }

    private List<String> askTexts(Function<Catalog, Collection<String>> question, String... wording) {
        return ask(Texts.class, catalog -> new Texts(List.copyOf(question.apply(catalog))), wording)
                .texts();
    }

    private static String sql(@Nullable Table table) {
        return table == null ? "" : table.sql();
    }

    private static String sql(List<Column> columns) {
        return columns.stream().map(Column::sql).toList().toString();
    }

    private static <K, V> Map<K, V> zip(List<K> keys, List<V> values) {
        Map<K, V> map = new LinkedHashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            map.put(keys.get(i), values.get(i));
        }
        return map;
    }
}
