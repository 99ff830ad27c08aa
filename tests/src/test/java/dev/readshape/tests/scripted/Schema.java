package dev.readshape.tests.scripted;

import dev.readshape.plan.Semantics;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.ForeignKey;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.postgres.semantics.CaseMapping;
import dev.readshape.postgres.semantics.Environment;
import dev.readshape.postgres.semantics.PostgresSemantics;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The scripted source's tables, with PostgreSQL's types. */
final class Schema implements Catalog {
    /**
     * Each has an {@code id}, a {@code name}, a {@code seq}, an {@code amount}, and a column for each of its parents.
     *
     * @param ids how many there are to draw from; few, so that transactions and reads meet
     */
    record Definition(String name, int ids, List<String> parents) {
        List<String> columns() {
            return Stream.concat(
                            Stream.of("id", "name", "seq", "amount"),
                            parents.stream().map(parent -> parent + "_id"))
                    .toList();
        }
    }

    static final List<Definition> TABLES = List.of(
            new Definition("seller", 3, List.of()),
            new Definition("parcel", 5, List.of("seller")),
            new Definition("event", 24, List.of("parcel")),
            new Definition("tag", 4, List.of()),
            new Definition("parcel_tag", 8, List.of("parcel", "tag")));

    static Definition table(String name) {
        return TABLES.stream()
                .filter(table -> table.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public List<Table> tables() {
        return TABLES.stream().map(Schema::describe).toList();
    }

    @Override
    public Description describe(Statement statement) {
        throw new UnsupportedOperationException("the scripted source runs no SQL");
    }

    @Override
    public Semantics semantics() {
        return new PostgresSemantics(new Environment() {
            @Override
            public ColumnType textType() {
                return ColumnType.TEXT;
            }

            @Override
            public boolean isUnicode() {
                return true;
            }

            @Override
            public List<ColumnType> enums() {
                return List.of();
            }

            @Override
            public CaseMapping caseMapping(ColumnType type) {
                throw new Unsupported("the case of text");
            }

            @Override
            public List<Overload> overloads() {
                return List.of();
            }
        });
    }

    @Override
    public SqlLexer lexer() {
        return SqlLexer.POSTGRES;
    }

    /** The drawn expressions are comparisons and integer arithmetic. */
    @Override
    public ColumnType typeOf(String expression, @Nullable Table row, @Nullable Table parent) {
        return expression.matches(".*[<=>].*") ? ColumnType.BOOLEAN : ColumnType.INTEGER;
    }

    @Override
    public Optional<String> findUnstable(Expression expression, Table row, @Nullable Table parent) {
        return Optional.empty();
    }

    @Override
    public String nullOf(ColumnType type) {
        return "NULL";
    }

    private static Table describe(Definition table) {
        List<Column> columns = table.columns().stream()
                .map(name -> new Column(
                        name,
                        name.equals("name") ? ColumnType.TEXT : ColumnType.INTEGER,
                        name.equals("amount") || name.equals("seller_id"),
                        false))
                .toList();
        List<Column> id = columns.subList(0, 1);
        List<ForeignKey> foreignKeys = table.parents().stream()
                .map(parent -> new ForeignKey(List.of(parent + "_id"), new TableName("", parent), List.of("id")))
                .toList();
        return new Table(
                new TableName("", table.name()), true, columns, id, List.of(id), List.of(id), foreignKeys, null, null);
    }
}
