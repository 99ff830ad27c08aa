package dev.readshape.engine.view;

import dev.readshape.engine.source.Dialect;
import dev.readshape.engine.source.Sql;
import dev.readshape.engine.value.Key;
import dev.readshape.model.catalog.ColumnType;
import dev.readshape.model.sql.Expression;
import dev.readshape.model.sql.Token;
import java.util.List;

/** Remembers what the database makes of an expression. The key is its inputs, so a group never goes out of date. */
public final class MemoView extends View {
    private final Expression expression;

    public MemoView(int id, Expression expression, Dialect dialect) {
        super(id, dialect);
        this.expression = expression;
    }

    @Override
    public int width() {
        return 1;
    }

    @Override
    public List<Feed> feeds() {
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
        List<Token.Reference> inputs = expression.references();
        String value = dialect.escape(expression.sql(input -> "k.k" + inputs.indexOf(input)));
        return dialect.keyTable(inputs.stream().map(Token.Reference::type).toList(), keys)
                .within("SELECT k.n, %s FROM ".formatted(dialect.selectable(value, expression.type())), " k");
    }

    @Override
    List<ColumnType> cellTypes() {
        return List.of(expression.type());
    }
}
