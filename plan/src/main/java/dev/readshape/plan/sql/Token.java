package dev.readshape.plan.sql;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.value.ColumnType;
import java.util.List;

/** A piece of an SQL fragment. The pieces' texts, joined, give the fragment back without its comments. */
public sealed interface Token {
    String text();

    /** The lexical classes. */
    enum Kind {
        SPACE,
        /** A keyword, or a name without quotes. */
        WORD,
        QUOTED_NAME,
        NUMBER,
        /** Text in plain single quotes. */
        STRING,
        /** Any other literal in quotes, such as a blob or text with escapes. */
        OTHER_LITERAL,
        SYMBOL
    }

    /** Anything that is not a reference. */
    record Plain(Kind kind, String text) implements Token {
        /** The content of a string or a name, without its quotes. */
        public String content() {
            if (kind != Kind.STRING && kind != Kind.QUOTED_NAME) {
                return text;
            }
            String quote = text.substring(text.length() - 1);
            return text.substring(1, text.length() - 1).replace(quote + quote, quote);
        }
    }

    /** A value that the fragment reads. */
    sealed interface Reference extends Token {
        ColumnType type();
    }

    /** A column of the row that the fragment is about. */
    record Own(Column column) implements Reference {
        @Override
        public String text() {
            return column.sql();
        }

        @Override
        public ColumnType type() {
            return column.type();
        }
    }

    /** A column of the enclosing row. */
    record Parent(Column column) implements Reference {
        @Override
        public String text() {
            return "parent." + column.sql();
        }

        @Override
        public ColumnType type() {
            return column.type();
        }
    }

    /** An earlier plain-valued field of the same row. */
    record Sibling(String field, ColumnType type) implements Reference {
        @Override
        public String text() {
            return Names.quote(field);
        }
    }

    static <T extends Token> List<T> withoutSpaces(List<T> tokens) {
        return tokens.stream().filter(token -> !token.is(Kind.SPACE)).toList();
    }

    /** Whether this is the given keyword or symbol. */
    default boolean is(String keywordOrSymbol) {
        return this instanceof Plain plain
                && (plain.kind() == Kind.WORD || plain.kind() == Kind.SYMBOL)
                && plain.text().equalsIgnoreCase(keywordOrSymbol);
    }

    default boolean is(Kind kind) {
        return this instanceof Plain plain && plain.kind() == kind;
    }
}
