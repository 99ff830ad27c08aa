package dev.readshape.model;

import static java.util.Objects.requireNonNull;

import dev.readshape.model.yaml.Text;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.ValueKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The plain fields that an {@code sql} field may name. A name means that field's SQL. Its value stands in for that, unless the
 * way it is written matters too, as a {@code COLLATE} does to the comparison around it.
 */
final class EarlierFields {
    /** An {@code sql} field's SQL holds that of each field that it names, which could double at every step. */
    private static final int MOST_EXPANDED_TOKENS = 20_000;

    /** @param size in tokens, with the fields that it names written out */
    private record Entry(Field field, int size, boolean needsItsSql) {}

    private final Catalog catalog;
    private final Map<String, ColumnType> types = new LinkedHashMap<>();
    private final Map<String, Entry> entries = new HashMap<>();

    EarlierFields(Catalog catalog) {
        this.catalog = catalog;
    }

    Map<String, ColumnType> types() {
        return types;
    }

    void add(Field field, ColumnType type) {
        // In SQLite a default takes away the affinity and the collation that the type still shows.
        boolean needsItsSql = hasDefault(field) && catalog.semantics().grammar().lenient();
        int size = 1;
        if (field instanceof Field.Computed computed) {
            List<Token> tokens = computed.expression().tokens();
            size = size(tokens);
            needsItsSql |= tokens.stream().anyMatch(token -> token.is("collate"))
                    || (tokens.size() == 1 && needsSql(tokens.get(0)))
                    || (type.kind() == ValueKind.TEXT // A quoted constant takes the type of what it meets.
                            && computed.expression().references().isEmpty());
        }
        types.put(field.name(), type);
        entries.put(field.name(), new Entry(field, size, needsItsSql));
    }

    /** The tokens of a field, with the SQL of those that it names written out if their values would not do. */
    List<Token> expand(List<Token> tokens, String name, Text sql) {
        for (Token token : tokens) {
            if (token instanceof Token.Sibling sibling && !sibling.type().kind().survivesJson()) {
                throw sql.problem(
                        "the field %s is of type %s, and is held only as JSON, which loses part of it"
                                .formatted(sibling.field(), sibling.type().sql()),
                        "write the expression over the column itself, in a `value: {sql: ...}` for a related row");
            }
        }
        if (size(tokens) > MOST_EXPANDED_TOKENS) {
            throw sql.problem(name + " repeats earlier fields too often", "name each of them fewer times");
        }
        if (tokens.size() == 1 || tokens.stream().noneMatch(this::needsSql)) {
            return tokens;
        }
        List<Token> expanded = new ArrayList<>();
        tokens.forEach(token -> writeOut(token, expanded));
        return List.copyOf(expanded);
    }

    private boolean needsSql(Token token) {
        return (token instanceof Token.Sibling sibling && entry(sibling).needsItsSql())
                || (token instanceof Token.Reference reference
                        && !reference.type().rules().isSelfContained(reference.type()));
    }

    private void writeOut(Token token, List<Token> out) {
        if (!(token instanceof Token.Sibling sibling)) {
            out.add(token);
            return;
        }
        Field field = entry(sibling).field();
        Field.Fallback fallback = field.fallback();
        String otherwise = fallback == null ? "NULL" : fallback.sql(sibling.type());
        out.addAll(catalog.lexer().tokens(hasDefault(field) ? "(coalesce(" : "("));
        if (field instanceof Field.Computed computed) {
            computed.expression().tokens().forEach(each -> writeOut(each, out));
        } else {
            out.add(token);
        }
        out.addAll(catalog.lexer().tokens(hasDefault(field) ? ", " + otherwise + "))" : ")"));
    }

    private static boolean hasDefault(Field field) {
        return field.fallback() != null
                || (field instanceof Field.Nested one && hasDefault(one.fields().get(0)));
    }

    private int size(List<Token> tokens) {
        return tokens.stream()
                .mapToInt(token ->
                        token instanceof Token.Sibling sibling ? entry(sibling).size() : 1)
                .sum();
    }

    private Entry entry(Token.Sibling sibling) {
        return requireNonNull(entries.get(sibling.field()));
    }
}
