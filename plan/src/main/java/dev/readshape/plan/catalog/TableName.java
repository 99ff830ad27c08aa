package dev.readshape.plan.catalog;

/**
 * A table's full name.
 *
 * @param schema empty in a database without schemas
 */
public record TableName(String schema, String name) {
    /** The name as SQL needs it. */
    public String sql() {
        return schema.isEmpty() ? Names.quote(name) : Names.quote(schema) + "." + Names.quote(name);
    }

    @Override
    public String toString() {
        return schema.isEmpty() ? name : schema + "." + name;
    }
}
