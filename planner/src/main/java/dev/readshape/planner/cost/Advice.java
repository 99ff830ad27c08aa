package dev.readshape.planner.cost;

import java.util.List;
import java.util.Locale;

/**
 * What to do about one pattern.
 *
 * @param family the kind of store that suits its questions, whether or not its load calls for one
 * @param statements indexes to create
 */
public record Advice(Family family, Verdict verdict, List<String> reasons, List<String> statements) {
    /** The kinds of store. */
    public enum Family {
        KEY_VALUE,
        DOCUMENT,
        WIDE_COLUMN,
        GRAPH,
        RELATIONAL
    }

    /** The least that will do. */
    public enum Verdict {
        KEEP("keep it in the database"),
        INDEX("an index is enough"),
        FIX_QUERY("fix the query"),
        SHAPE("serve it from a shape"),
        COUNTER("use a counter"),
        ELSEWHERE("write it as a recursive query");

        private final String words;

        Verdict(String words) {
            this.words = words;
        }

        public String words() {
            return words;
        }
    }

    /** The name of a family or a verdict in reports. */
    public static String id(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
