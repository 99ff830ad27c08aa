package dev.readshape.plan.catalog;

/**
 * A table's full name.
 *
 * @param schema empty in a database without schemas
 */
public record TableName(String schema, String name) {
    /** Whether it is one of those that {@code setup} adds. */
    public boolean isOwn() {
        return toString().startsWith("readshape_");
    }

    /** The name as SQL needs it. */
    public String sql() {
        return schema.isEmpty() ? Names.quote(name) : Names.quote(schema) + "." + Names.quote(name);
    }

    @Override
    public String toString() {
        return schema.isEmpty() ? name : schema + "." + name;
    }
}
