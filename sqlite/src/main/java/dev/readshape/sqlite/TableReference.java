package dev.readshape.sqlite;

import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.sql.Token;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** A name that stands where a table's does, with the one that the rest of its query uses for it. */
record TableReference(String name, String alias) {
    private static final List<String> AFTER_FROM =
            List.of("select", "values", "where", "group", "having", "order", "limit", "union", "intersect", "except");

    /** Those in a statement that SQLite has accepted. They include common tables and functions. */
    static List<TableReference> in(List<Token.Plain> words) {
        List<TableReference> found = new ArrayList<>();
        Deque<Boolean> enclosing = new ArrayDeque<>();
        boolean inFrom = false;
        boolean expected = false;
        for (int i = 0; i < words.size(); i++) {
            Token.Plain word = words.get(i);
            if (expected && at(words, i + 1).is(".")) {
                i++;
            } else if (word.is("(")) {
                enclosing.push(inFrom);
                expected &= !at(words, i - 1).is("in");
                inFrom = expected;
            } else {
                if (word.is(")")) {
                    inFrom = enclosing.pop();
                } else if (AFTER_FROM.stream().anyMatch(word::is)) {
                    inFrom = false;
                } else if (expected && !word.is("with")) {
                    found.add(new TableReference(
                            word.content(),
                            at(words, i + (at(words, i + 1).is("as") ? 2 : 1)).content()));
                }
                boolean opens = word.is("from") && !at(words, i - 1).is("distinct");
                inFrom |= opens;
                expected = opens || word.is("join") || word.is("in") || (inFrom && word.is(","));
            }
        }
        return found;
    }

    /** The word at an index, which may lie outside the list. */
    static Token.Plain at(List<Token.Plain> words, int index) {
        return index >= 0 && index < words.size() ? words.get(index) : new Token.Plain(Token.Kind.SPACE, " ");
    }

    boolean names(Table table) {
        return name.equalsIgnoreCase(table.name().name());
    }
}
