package dev.readshape.sqlite;

import dev.readshape.plan.Expr;
import dev.readshape.plan.SqlFunction;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.value.CellOrder;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Makes explicit what SQLite does where two expressions meet: which side it converts, and whose collation it takes. */
final class SqliteComparisons {
    private SqliteComparisons() {}

    /** {@code right} is what counts of the second operand. {@code plain} is the type whose collation holds where neither has one. */
    static Expr.Comparison compare(
            Expr.Comparison.Operator operator, Expr first, Expr second, Derivation right, ColumnType plain) {
        Derivation left = Derivation.of(first);
        Set<Affinity> applied = EnumSet.noneOf(Affinity.class);
        left.affinities().forEach(one -> right.affinities().forEach(other -> applied.add(one.against(other))));
        ColumnType order = left.collates() ? first.type() : right.collates() ? second.type() : plain;
        if (operator.isEquality() ? !order.hasPlainEquality() : !order.hasPlainOrder()) {
            throw new Unsupported("a comparison of " + Unsupported.unordered(order));
        }
        List<Expr> sides = List.of(converted(first, applied), converted(second, applied));
        if (!left.collates() && order.collation() != plain.collation() && mayBeColumn(first)) {
            return byEither(operator, sides, new CellOrder(order), new CellOrder(plain));
        }
        return new Expr.Comparison(operator, sides.get(0), sides.get(1), new CellOrder(order));
    }

    /** The type of a compound query's column. Where its arms' affinities differ, the plan decides which one counts. */
    static ColumnType united(List<Expr> choices) {
        Set<Affinity> affinities = EnumSet.noneOf(Affinity.class);
        choices.forEach(choice -> affinities.addAll(Derivation.of(choice).affinities()));
        if (affinities.size() > 1) {
            affinities.add(Affinity.BLOB);
        }
        ColumnType first = choices.get(0).type();
        Unsupported.unless(
                choices.stream().allMatch(choice -> choice.type().collation() == first.collation()),
                "a UNION of columns with different collations");
        Derivation.Subtype subtype = Derivation.subtypeOfAny(choices) == Derivation.Subtype.NONE
                ? Derivation.Subtype.NONE
                : Derivation.Subtype.EITHER;
        return SqliteTypes.of(kind(affinities), new Derivation(affinities, true, subtype))
                .with(first.collation(), first.collationSql());
    }

    /** One arm's value. SQLite may or may not store it on the way, so storing must not change it. */
    static Expr arm(Expr choice, ColumnType united) {
        Set<Affinity> stores = EnumSet.of(Affinity.NONE);
        stores.addAll(Derivation.of(united).affinities());
        stores.removeIf(affinity -> affinity == Affinity.BLOB);
        if (united.kind() != choice.type().kind() && united.kind() != ValueKind.ANY) {
            stores.add(united.kind() == ValueKind.ANY_TEXT ? Affinity.TEXT : Affinity.NUMERIC);
        }
        Set<Affinity> own = Derivation.of(choice).affinities();
        boolean settled = stores.stream()
                .allMatch(affinity -> affinity == Affinity.NONE
                        || own.contains(affinity)
                        || (affinity == Affinity.TEXT && choice.type().kind() == ValueKind.ANY_TEXT));
        return settled ? choice : agreed("store", choice, stores, united);
    }

    /** A variable may be a subquery's column, whose default collation would come first. A cast or a plus sign keeps it. */
    private static boolean mayBeColumn(Expr operand) {
        return operand instanceof Expr.Input
                || (operand instanceof Expr.Apply call
                        && call.children().size() == 1
                        && call.function().name().matches("\\+|cast .*")
                        && mayBeColumn(call.children().get(0)));
    }

    /** A comparison that is undecided where two collations disagree. */
    private static Expr.Comparison byEither(
            Expr.Comparison.Operator operator, List<Expr> sides, CellOrder one, CellOrder other) {
        Expr holds = SqlFunction.strict(
                operator.sql() + " perhaps" + one.type().collate(), SqliteTypes.NUMBER, sides, values -> {
                    boolean truth = operator.accepts(one.compare(values[0], values[1]));
                    Undecided.unless(truth == operator.accepts(other.compare(values[0], values[1])));
                    return Value.of(truth ? 1 : 0);
                });
        return new Expr.Comparison(Expr.Comparison.Operator.UNEQUAL, holds, Value.of(0));
    }

    private static Expr converted(Expr operand, Set<Affinity> applied) {
        boolean settled = applied.stream()
                .allMatch(affinity -> affinity == Affinity.NONE
                        || affinity.kind() == operand.type().kind());
        return settled ? operand : agreed("convert", operand, applied, SqliteTypes.of(kind(applied), Derivation.PLAIN));
    }

    /** The value under any of the affinities, which is undecided where they disagree. */
    private static Expr agreed(String name, Expr operand, Set<Affinity> affinities, ColumnType type) {
        Affinity[] each = affinities.stream().sorted().toArray(Affinity[]::new);
        return SqlFunction.strict(name + Arrays.toString(each), type, List.of(operand), values -> {
            Value result = each[0].apply(values[0]);
            for (int i = 1; i < each.length; i++) {
                Undecided.unless(result.equals(each[i].apply(values[0])));
            }
            return result;
        });
    }

    /** The kind of the values that all of the affinities leave alone. */
    private static ValueKind kind(Set<Affinity> affinities) {
        return affinities.stream().sorted().map(Affinity::kind).reduce(ValueKind.ANY, (earlier, later) -> later);
    }
}
