package dev.readshape.sql;

import dev.readshape.plan.Expr;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.value.ColumnType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns the text of an expression back into SQL over its operands, for the source to work out. It serves one scope. */
final class Fragments {
    private static final Pattern OPERAND =
            Pattern.compile("\0(\\d+)\0|((?:x\\d+_\\.)*+x\\d+_)(?!\\(|\\.\\*)|(x\\d+_)\\.\\*");
    private static final Pattern QUERY = Pattern.compile("\\b(SELECT|VALUES)\\b");

    private final Scope scope;
    private final Compilation query;

    /** Subqueries, aggregates and times by their text, which their placeholders make unique. The outermost come last. */
    private final List<Map.Entry<String, Expr>> wholeOperands = new ArrayList<>();

    /** Whether the last {@link #split} has met a name that is no column here. */
    private boolean metUnknownName;

    /** Whether the source has refused such a name by itself, so that it may be a column in a spelling that memory lacks. */
    private boolean mayHideColumn;

    Fragments(Scope scope) {
        this.scope = scope;
        query = scope.query();
    }

    /** Says that a part of the text is one operand, whatever it holds. */
    Expr whole(Object syntax, Expr value) {
        wholeOperands.add(Map.entry(syntax.toString(), value));
        return value;
    }

    /** The SQL of an expression that memory can work out too. */
    Optional<Expr.Fragment> spelling(String printed, Expr value) {
        Expr.Fragment sql = split(printed);
        Map<Integer, Expr> inputs = new HashMap<>();
        for (Expr operand : sql.children()) {
            if (!(operand instanceof Expr.Input input)) {
                return Optional.empty();
            }
            inputs.put(input.index(), new Expr.Input(inputs.size(), input.type()));
        }
        return Optional.of(new Expr.Fragment(
                sql.text(), sql.uses(), sql.children(), value.type(), Rewriter.substitute(value, inputs)));
    }

    /** What stands for an expression that memory cannot work out: a cell that a fill brings along, the source's remembered results, or else nothing. */
    Expr instead(String printed, String construct) {
        Unbound.unless(query.asksSource, construct);
        Expr.Fragment sql = split(printed);
        Unbound.unless(!QUERY.matcher(withWholeOperands(printed)).find(), construct);
        Optional<Expr.Fragment> typed =
                typeOf(sql).map(type -> new Expr.Fragment(sql.text(), sql.uses(), sql.children(), type, null));
        mayHideColumn |= typed.isEmpty() && metUnknownName;
        return typed.flatMap(query::asCell)
                .or(() -> typed.filter(fragment -> fragment.children().stream()
                        .map(Expr::type)
                        .allMatch(type ->
                                type.kind().survivesJson() && type.rules().isSelfContained(type))))
                .orElse(new Expr.Opaque(construct, sql.children()));
    }

    /** Makes a cached answer depend on every column that an expression could be reading unseen. */
    void readHiddenColumns() {
        if (mayHideColumn) {
            // Naming a column adds it to its scan.
            var unused = scope.columns().map(field -> field.value().get()).toList();
        }
    }

    /** Empty unless it is a function of one row of operands, and of nothing else. */
    private Optional<ColumnType> typeOf(Expr.Fragment sql) {
        if (sql.children().stream()
                .anyMatch(operand -> operand.type().equals(Expr.Opaque.TYPE)
                        || PresentTime.isExposed(PresentTime.enclose(operand)))) {
            return Optional.empty();
        }
        StringBuilder probe = new StringBuilder(sql.text().get(0));
        for (int i = 0; i < sql.uses().size(); i++) {
            probe.append(query.catalog.nullOf(
                            sql.children().get(sql.uses().get(i)).type()))
                    .append(sql.text().get(i + 1));
        }
        try {
            // Only inside an aggregate does the database refuse another, or a function that gives rows.
            query.catalog.typeOf("count(%s)".formatted(probe), null, null);
            boolean readsClock = query.description.clock() != Description.ClockUse.NONE
                    && query.catalog
                                    .describe(Statement.parse("SELECT " + probe, query.catalog.lexer()))
                                    .clock()
                            != Description.ClockUse.NONE;
            return readsClock ? Optional.empty() : Optional.of(query.catalog.typeOf(probe.toString(), null, null));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private String withWholeOperands(String printed) {
        String text = printed;
        for (int i = wholeOperands.size() - 1; i >= 0; i--) {
            text = text.replace(wholeOperands.get(i).getKey(), "\0" + i + "\0");
        }
        return text;
    }

    /** Its type is not known yet. */
    private Expr.Fragment split(String printed) {
        String masked = "(" + withWholeOperands(printed) + ")";
        List<String> text = new ArrayList<>();
        List<Integer> uses = new ArrayList<>();
        List<Expr> operands = new ArrayList<>();
        int end = 0;
        metUnknownName = false;
        for (Matcher found = OPERAND.matcher(masked); found.find(); ) {
            Expr operand = operand(found).orElse(null);
            if (operand != null) {
                if (!operands.contains(operand)) {
                    operands.add(operand);
                }
                uses.add(operands.indexOf(operand));
                text.add(scope.sql().unmask(masked.substring(end, found.start())));
                end = found.end();
            }
        }
        text.add(scope.sql().unmask(masked.substring(end)));
        return new Expr.Fragment(text, uses, operands, Expr.Opaque.TYPE, null);
    }

    private Optional<Expr> operand(Matcher found) {
        if (found.group(1) != null) {
            return Optional.of(
                    wholeOperands.get(Integer.parseInt(found.group(1))).getValue());
        }
        if (found.group(3) != null) {
            return wholeRow(scope.sql().name(found.group(3)));
        }
        List<Atom> path = Stream.of(found.group(2).split("\\.", -1))
                .map(scope.sql()::atom)
                .toList();
        Atom last = path.get(path.size() - 1);
        if (last.is(Atom.Kind.PARAMETER)) {
            int index = Integer.parseInt(last.value());
            return Optional.of(
                    new Expr.Input(index, query.description.parameters().get(index)));
        }
        if (!last.is(Atom.Kind.NAME)) {
            return Optional.empty();
        }
        String qualifier = path.size() > 1 ? path.get(path.size() - 2).value() : "";
        Optional<Expr> column = scope.column(qualifier, last.value());
        if (column.isEmpty()) {
            metUnknownName = true;
            Unbound.unless(!mayBeGivenName(last), "the name " + last.sql());
        }
        return column.or(() -> wholeRow(qualifier.isEmpty() ? last.value() : qualifier));
    }

    /**
     * SQLite names a subquery's column by its SQL, or a repeated one as in {@code "id:1"}. Away from that subquery, it would take
     * the same name for a string.
     */
    private boolean mayBeGivenName(Atom name) {
        return query.isLenient()
                && name.sql().startsWith("\"")
                && (name.value().matches(".*:\\d+")
                        || scope.columns().anyMatch(field -> field.name().isEmpty()));
    }

    private Optional<Expr> wholeRow(String relation) {
        return Optional.of(scope.relation(relation))
                .filter(fields -> !fields.isEmpty())
                .map(fields -> new Expr.Opaque(
                        "a whole row of " + relation,
                        fields.stream().map(field -> field.value().get()).toList()));
    }
}
