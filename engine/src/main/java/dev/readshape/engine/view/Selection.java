package dev.readshape.engine.view;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Lineage;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.source.SqlPrinter;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.KeyForm;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which rows belong to a key, as SQL. A key is the values that the rows are looked up by, then the enclosing row's that
 * the condition reads. The rows have the alias {@code t}, and the keys {@code k}.
 */
public final class Selection {
    final Dialect dialect;

    /** Where the key leads first: to the rows themselves, or to their links. */
    final Plan.Lookup lookup;

    final Plan.@Nullable SemiJoin through;
    final @Nullable Expr where;
    final List<KeyForm> forms;

    /** The forms of the values that lead from a link to its rows. */
    final List<KeyForm> farForms;

    /** The parts of a key that follow the look-up's: each is a function of the row's columns. */
    final List<Expr.Fragment> computedKey;

    private final List<Expr> parameters;

    /** Takes a look-up or a semi-join, perhaps under a filter. */
    public Selection(Plan plan, Dialect dialect) {
        this(plan, List.of(), dialect);
    }

    /** The same with more parts to the key, for which memory has formulas. */
    public Selection(Plan plan, List<Expr.Fragment> computedKey, Dialect dialect) {
        this.computedKey = computedKey;
        this.dialect = dialect;
        Plan rows = plan instanceof Plan.Filter filter ? filter.input() : plan;
        where = plan instanceof Plan.Filter filter ? filter.condition() : null;
        through = rows instanceof Plan.SemiJoin join ? join : null;
        lookup = through == null ? (Plan.Lookup) rows : through.links();
        parameters = where == null ? List.of() : List.copyOf(where.find(Expr.OuterRef.class));
        forms = Stream.concat(
                        forms(lookup.key(), lookup.values()).stream(),
                        computedKey.stream().map(part -> KeyForm.of(part.type())))
                .toList();
        farForms = through == null
                ? List.of()
                : through.linked().stream().anyMatch(this::isAbsentFromStream)
                        ? Collections.nCopies(through.key().size(), KeyForm.VERBATIM)
                        : forms(
                                through.key(),
                                through.linked().stream()
                                        .<Expr>map(Expr.OuterRef::new)
                                        .toList());
    }

    /** The form of each looked-up value in a key. */
    public List<KeyForm> forms() {
        return forms;
    }

    public Table table() {
        return through == null ? lookup.table() : through.table();
    }

    /** The enclosing row's columns that the rows are looked up by. */
    public List<Column> joinedColumns() {
        return outerColumns(lookup.values().stream());
    }

    /** The enclosing row's columns that make up a key. */
    public List<Column> keyColumns() {
        return outerColumns(keyParts());
    }

    /** Whether a row can be in only one group. */
    public boolean ownsItsRows() {
        return through == null;
    }

    /** The rows' own columns that a key, or a link, is compared with. */
    List<Column> matchedColumns() {
        return through == null ? lookup.key() : through.key();
    }

    boolean hasParameters() {
        return !parameters.isEmpty();
    }

    boolean hasPlainJoin() {
        return !forms.contains(KeyForm.VERBATIM) && !farForms.contains(KeyForm.VERBATIM);
    }

    /** Whether only the model says that a key has one row, as it does of a view in the database. */
    boolean isSaidUnique() {
        return table().lineage() != null && table().isUnique(lookup.key());
    }

    boolean isUnique() {
        return through == null && hasPlainJoin() && table().isUnique(lookup.key());
    }

    /** The parts of a key as expressions over the row that the key leads to first. */
    List<Expr> scannedKey() {
        return Stream.<Expr>concat(lookup.key().stream().map(Expr.ColumnRef::new), computedKey.stream())
                .toList();
    }

    /** Whether an index finds one key's rows. */
    boolean isIndexed() {
        return through == null && lookup.key().stream().anyMatch(table()::isIndexed);
    }

    /** The same for two selections only if each key has the same rows in both. */
    String identity() {
        return List.of(fromKeys(List.of()).text(), keyParts().map(Expr::type).toList(), forms, farForms, isUnique())
                .toString();
    }

    Sql keys(List<Key> keys) {
        return dialect.keyTable(keyParts().map(Expr::type).toList(), keys, forms.size())
                .within("", " k");
    }

    /** {@code FROM} and {@code WHERE} for the rows of some keys, whose index is {@code k.n}. */
    Sql fromKeys(List<Key> keys) {
        Plan.SemiJoin join = through;
        if (join != null && tellsLinksApart(join)) {
            return farRows(
                    join,
                    keys(keys)
                            .within(
                                    "k.*, %s FROM ".formatted(aliased(sought(join, "l"), "f")),
                                    " JOIN %s l ON %s".formatted(lookup.table().sql(), keyCondition("l"))));
        }
        String rows = dialect.hasLateralJoins() && (join != null || isLookedUpKeyByKey())
                ? " JOIN LATERAL (SELECT * FROM %s t WHERE %s OFFSET 0) t ON true"
                : " JOIN %s t ON %s";
        return keys(keys).within(" FROM ", rows.formatted(table().sql(), condition()));
    }

    /** The condition that {@code t} belongs to {@code k}. */
    String condition() {
        Plan.SemiJoin join = through;
        return join == null
                ? keyCondition("t") + filter()
                : "(%s) IN (SELECT %s FROM %s l WHERE %s)%s"
                        .formatted(
                                Sql.columns("t", join.key()),
                                String.join(", ", sought(join, "l")),
                                lookup.table().sql(),
                                keyCondition("l"),
                                filter());
    }

    /** {@code FROM} and {@code WHERE} for the rows of all keys in a range, given over the alias {@code t}. */
    Sql fromRange(Sql range) {
        Plan.SemiJoin join = through;
        Sql keyed = range.within(
                "",
                scannedKey().stream()
                        .map(part -> " AND " + sql(part) + " IS NOT NULL")
                        .collect(joining()));
        if (join == null) {
            return keyed.within(" FROM %s t WHERE ".formatted(table().sql()), filter());
        }
        return farRows(
                join,
                keyed.within(
                        "%s, %s FROM %s t WHERE "
                                .formatted(
                                        aliased(
                                                lookup.key().stream()
                                                        .map(column -> "t." + column.sql())
                                                        .toList(),
                                                "k"),
                                        aliased(sought(join, "t"), "f"),
                                        lookup.table().sql()),
                        ""));
    }

    /** The key's values in a {@link #fromRange} query. */
    List<String> rangeKey() {
        return IntStream.range(0, forms.size())
                .mapToObj(i -> through == null ? sql(scannedKey().get(i)) : "k.k" + i)
                .toList();
    }

    /** An expression over {@code t}, and over the enclosing row's values in {@code k}. */
    String sql(Expr expression) {
        return new SqlPrinter(dialect)
                .text(
                        expression,
                        SqlPrinter.row(
                                "t",
                                outer -> "k.k"
                                        + (forms.size()
                                                + parameters.indexOf(
                                                        new Expr.OuterRef(((Expr.ColumnRef) outer).column())))));
    }

    /** The rows by some of their columns, in words. */
    @Override
    public String toString() {
        return table()
                + (through == null ? "" : " through " + lookup.table())
                + (forms.isEmpty()
                        ? ""
                        : scannedKey().stream().map(Selection::words).collect(joining(", ", " by ", "")))
                + (where == null ? "" : ", filtered");
    }

    /** A join would have the source work out all of a view that groups its rows. */
    private boolean isLookedUpKeyByKey() {
        Lineage lineage = table().lineage();
        List<Lineage.Base> keyed = lineage == null
                ? List.of()
                : lineage.bases().stream().filter(base -> base.key() != null).toList();
        return !keyed.isEmpty()
                && keyed.stream()
                        .allMatch(base -> requireNonNull(base.key()).stream().anyMatch(base.table()::isIndexed));
    }

    private static String words(Expr part) {
        return part instanceof Expr.Fragment fragment
                ? fragment.sql(column -> column.columns().get(0).name())
                : part.columns().get(0).name();
    }

    private Stream<Expr> keyParts() {
        return Stream.of(lookup.values(), computedKey, parameters).flatMap(List::stream);
    }

    /** Whether two links are distinct just where they lead to different rows. A conversion between types can change that. */
    private boolean tellsLinksApart(Plan.SemiJoin join) {
        return IntStream.range(0, join.key().size())
                .allMatch(i -> farForms.get(i) != KeyForm.VERBATIM
                        || join.key().get(i).type().equals(join.linked().get(i).type()));
    }

    private List<String> sought(Plan.SemiJoin join, String link) {
        return dialect.soughtAll(column -> link + "." + column.sql(), join.linked(), join.key());
    }

    /** DISTINCT makes each far row appear once, however many links lead to it. */
    private Sql farRows(Plan.SemiJoin join, Sql links) {
        String on = IntStream.range(0, join.key().size())
                .mapToObj(i -> "t.%s = k.f%s".formatted(join.key().get(i).sql(), i))
                .collect(joining(" AND "));
        return links.within(" FROM (SELECT DISTINCT ", ") k JOIN %s t ON %s%s".formatted(table().sql(), on, filter()));
    }

    private String filter() {
        return where == null ? "" : " AND " + sql(where);
    }

    private String keyCondition(String alias) {
        StringJoiner joins = new StringJoiner(" AND ").setEmptyValue("1 = 1");
        for (int i = 0; i < lookup.key().size(); i++) {
            Column column = lookup.key().get(i);
            String name = alias + "." + column.sql();
            joins.add(
                    forms.get(i) == KeyForm.UNTYPED
                            ? dialect.joinUntyped(name, "k.k" + i)
                            : dialect.join(
                                    name,
                                    column.type(),
                                    "k.k" + i,
                                    lookup.values().get(i).type()));
        }
        for (int i = lookup.key().size(); i < forms.size(); i++) {
            joins.add(sql(scannedKey().get(i)) + " = k.k" + i);
        }
        return joins.toString();
    }

    private boolean isAbsentFromStream(Column column) {
        return column.generated() && dialect.streamsRows();
    }

    private List<KeyForm> forms(List<Column> key, List<Expr> values) {
        return IntStream.range(0, key.size())
                .mapToObj(i -> form(key.get(i), values.get(i)))
                .toList();
    }

    private KeyForm form(Column column, Expr value) {
        ColumnType type = column.type();
        if (isAbsentFromStream(column)) {
            return KeyForm.VERBATIM;
        }
        return value instanceof Expr.Parameter
                ? type.rules().keyForm(type)
                : type.rules().joinForm(type, value.type());
    }

    private static List<Column> outerColumns(Stream<Expr> references) {
        return references.map(reference -> ((Expr.OuterRef) reference).column()).toList();
    }

    private static String aliased(List<String> values, String prefix) {
        return IntStream.range(0, values.size())
                .mapToObj(i -> "%s AS %s%s".formatted(values.get(i), prefix, i))
                .collect(joining(", "));
    }
}
