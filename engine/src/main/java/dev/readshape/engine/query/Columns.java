package dev.readshape.engine.query;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.layout.RootRows;
import dev.readshape.engine.value.CellOrder;
import dev.readshape.model.Field;
import dev.readshape.model.Shape;
import dev.readshape.model.catalog.Collation;
import dev.readshape.model.catalog.ColumnType;
import dev.readshape.model.catalog.Names;
import dev.readshape.model.error.Suggestions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The columns that a shape's rows have. A query can name the fields, but not the hidden ones that follow them. */
public final class Columns {
    /**
     * A plain-valued column.
     *
     * @param lookup an order for finding equal values, which memory knows even where only the database can sort them
     */
    public record Plain(int index, String name, ColumnType type, CellOrder order, CellOrder lookup) {
        Plain(int index, String name, ColumnType type) {
            this(index, name, type, new CellOrder(type), new CellOrder(bytewise(type)));
        }

        /** Whether NULL comes first in an ascending order: SQLite's way, and not PostgreSQL's. */
        boolean sortsNullsFirst() {
            return type.kind().isDynamic();
        }

        /** Its name in {@link QuerySql}. */
        String sql() {
            return "c" + index;
        }
    }

    private final Shape shape;
    private final List<Field> all;
    private final Map<Integer, Plain> plain = new HashMap<>();

    public Columns(Shape shape) {
        this.shape = shape;
        all = RootRows.columnsOf(shape);
        for (int i = 0; i < all.size(); i++) {
            int index = i;
            all.get(i)
                    .plainType()
                    .ifPresent(type ->
                            plain.put(index, new Plain(index, all.get(index).name(), type)));
        }
    }

    public Shape shape() {
        return shape;
    }

    @SuppressWarnings("ReferenceEquality") // Comparing two shapes whole would cost more than making these again.
    public boolean isOf(Shape bound) {
        return shape == bound;
    }

    public List<Field> all() {
        return all;
    }

    /** Empty for an object or an array. */
    public Optional<Plain> plain(int index) {
        return Optional.ofNullable(plain.get(index));
    }

    Plain plain(Field field) {
        return requireNonNull(plain.get(all.indexOf(field)));
    }

    private static ColumnType bytewise(ColumnType type) {
        return type.collation() == Collation.LINGUISTIC ? type.with(Collation.BINARY, "") : type;
    }

    int indexOf(String name) {
        return all.indexOf(Names.match(name, shape.fields(), Field::name)
                .orElseThrow(() -> Query.invalid(
                        "%s has no field %s".formatted(shape.name(), name),
                        Suggestions.hint(
                                name, shape.fields().stream().map(Field::name).toList()))));
    }

    Plain plain(String name) {
        return plain(indexOf(name))
                .orElseThrow(() -> Query.invalid(
                        name + " is not a plain value",
                        "only plain-valued fields can be filtered, grouped and ordered"));
    }
}
