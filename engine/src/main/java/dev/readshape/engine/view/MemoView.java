package dev.readshape.engine.view;

import dev.readshape.plan.Expr;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.source.SqlPrinter;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import java.util.List;
import java.util.stream.IntStream;

/** Remembers what the database makes of an expression. The key is its inputs, so a group never goes out of date. */
public final class MemoView extends View {
    private final Expr.Fragment expression;

    public MemoView(Expr.Fragment fragment, Dialect dialect) {
        super(dialect);
        List<Expr> inputs = IntStream.range(0, fragment.children().size())
                .<Expr>mapToObj(
                        i -> new Expr.Input(i, fragment.children().get(i).type()))
                .toList();
        expression = new Expr.Fragment(fragment.text(), fragment.uses(), inputs, fragment.type(), null);
    }

    @Override
    public String identity() {
        return sql() + expression.children();
    }

    @Override
    public String toString() {
        return "computed values";
    }

    @Override
    public int width() {
        return 1;
    }

    @Override
    public List<TableFeed> feeds() {
        return List.of();
    }

    @Override
    public boolean isEnumerable() {
        return false;
    }

    @Override
    public byte[] apply(byte[] group, List<Delta> deltas) {
        throw new IllegalStateException("no table feeds a memo");
    }

    @Override
    Sql keyedQuery(List<Key> keys) {
        String value = new SqlPrinter(dialect)
                .text(expression, input -> dialect.operand("k.k" + ((Expr.Input) input).index(), input.type()));
        return dialect.keyTable(expression.children().stream().map(Expr::type).toList(), keys, 0)
                .within("SELECT k.n, %s FROM ".formatted(dialect.selectable(value, expression.type())), " k");
    }

    @Override
    List<ColumnType> cellTypes() {
        return List.of(expression.type());
    }
}
