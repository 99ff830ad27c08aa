package dev.readshape.proxy.text;

import org.jspecify.annotations.Nullable;

/**
 * A place in a {@link Template} that takes a value, with where one statement has that value.
 *
 * @param items for parameters, their indexes from 0; for constants, where each starts and ends in the text
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Slot(Type type, int[] items) {
    /** What stood there. The constants' types are those that PostgreSQL gives them. */
    public enum Type {
        STRING('s', null),
        INTEGER('i', "integer"),
        BIGINT('b', "bigint"),
        NUMERIC('n', "numeric"),
        PARAMETER('p', null),
        /** This and the rest are the list after an {@code IN}, which becomes one array whatever its length. */
        STRINGS('S', null),
        UUIDS('U', null),
        INTEGERS('I', null),
        PARAMETERS('P', null);

        /** It stands in the templates that are saved. */
        final char code;

        private final @Nullable String sql;

        Type(char code, @Nullable String sql) {
            this.code = code;
            this.sql = sql;
        }

        /** Null where the constant's place decides, or the client. */
        public @Nullable String sql() {
            return sql;
        }

        public boolean isList() {
            return Character.isUpperCase(code);
        }

        /** Whether its values come in a Bind message. */
        public boolean isBound() {
            return this == PARAMETER || this == PARAMETERS;
        }
    }

    /** How many values it has. */
    public int size() {
        return type.isBound() ? items.length : items.length / 2;
    }
}
