package dev.readshape.proxy.adopt;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.sql.Statement;
import dev.readshape.postgres.ProxiedCatalog;
import dev.readshape.proxy.text.Slot;
import dev.readshape.proxy.text.Template;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * All that decides which query a statement is.
 *
 * @param schemas where its session looks for tables
 * @param types the name of each slot's type, or for a list its elements'; empty where its place decides
 */
record StatementForm(Template template, List<String> schemas, List<String> types) {
    static StatementForm of(Permit permit, ProxiedCatalog catalog) {
        List<Slot.Type> slots = permit.statement.template.slots();
        return new StatementForm(
                permit.statement.template,
                permit.context.schemas,
                IntStream.range(0, slots.size())
                        .mapToObj(i -> slots.get(i).isBound()
                                ? catalog.typeName(permit.types().get(i))
                                : requireNonNullElse(slots.get(i).sql(), ""))
                        .toList());
    }

    /** Its parameters come in the order of the slots. Throws a {@link Statement.Refusal} for what cannot be a query. */
    Statement statement() {
        Statement parsed = Statement.parse(template.sql(index -> " :p" + index + " "), SqlLexer.POSTGRES);
        if (!parsed.parameters()
                .equals(IntStream.range(0, types.size())
                        .mapToObj(index -> "p" + index)
                        .toList())) {
            throw new Statement.Refusal("it has a colon that would be read as a parameter", 0);
        }
        List<Slot.Type> slots = template.slots();
        Map<String, String> given = new HashMap<>();
        for (int i = 0; i < types.size(); i++) {
            if (!slots.get(i).isList() && !types.get(i).isEmpty()) {
                given.put("p" + i, types.get(i));
            }
        }
        return new Statement(parsed.tokens(), parsed.parameters(), given);
    }
}
