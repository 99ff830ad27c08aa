package dev.readshape.sql;

import dev.readshape.plan.Expr;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the names of one {@code SELECT} stand for.
 *
 * @param outer that of the enclosing one
 */
record Scope(Compilation query, MaskedSql sql, @Nullable Scope outer, List<Field> fields, List<Named> commonTables) {
    /**
     * A column. Its variable comes into being when it is first named.
     *
     * @param relation empty for one that no qualifier finds
     */
    record Field(String relation, String name, Supplier<Expr> value, Visibility visibility) {
        Field as(Visibility other) {
            return new Field(relation, name, value, other);
        }
    }

    enum Visibility {
        SHOWN,
        /** Found by its name, but not by {@code *}. */
        HIDDEN,
        /** Found only through its relation, since {@code USING} has merged it with another. */
        QUALIFIED
    }

    /** A table of a {@code WITH}. It is bound anew for each use, so each has variables of its own. */
    record Named(String name, Supplier<BoundSelect> rows) {}

    static Scope empty(Compilation query, MaskedSql sql) {
        return new Scope(query, sql, null, List.of(), List.of());
    }

    Scope with(List<Field> inner) {
        return new Scope(query, sql, this, inner, List.of());
    }

    /** The qualifier is empty where there is none. */
    Optional<Expr> column(String qualifier, String name) {
        return ownColumn(qualifier, name).or(() -> outer == null ? Optional.empty() : outer.column(qualifier, name));
    }

    Optional<Expr> ownColumn(String qualifier, String name) {
        return fields.stream()
                .filter(field -> query.isSameName(field.name(), name)
                        && (qualifier.isEmpty()
                                ? field.visibility() != Visibility.QUALIFIED
                                : query.isSameName(field.relation(), qualifier)))
                .findFirst()
                .map(field -> field.value().get());
    }

    /** The columns that a name could find here or further out, without SQLite's row ids and aliases. */
    Stream<Field> columns() {
        return Stream.concat(
                fields.stream().filter(field -> field.visibility() != Visibility.HIDDEN),
                outer == null ? Stream.empty() : outer.columns());
    }

    /** The columns of {@code relation.*}. */
    List<Field> relation(String name) {
        List<Field> own = fields.stream()
                .filter(field -> query.isSameName(field.relation(), name) && field.visibility() != Visibility.HIDDEN)
                .toList();
        return own.isEmpty() && outer != null ? outer.relation(name) : own;
    }

    Optional<BoundSelect> commonTable(String name) {
        return commonTables.stream()
                .filter(table -> query.isSameName(table.name(), name))
                .findFirst()
                .map(table -> table.rows().get())
                .or(() -> outer == null ? Optional.empty() : outer.commonTable(name));
    }
}
