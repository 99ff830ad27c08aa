package dev.readshape.model;

import java.util.List;

/** What a client gives for a query's parameter. */
public sealed interface Argument {
    Argument NULL = new Null();

    /** SQL's NULL. */
    record Null() implements Argument {}

    /** Text that may stand for a value of any type: from a URL, a Redis key, or a JSON number or truth value. */
    record Spelled(String text) implements Argument {}

    /** Text from a client that has types of its own, and has given a string. */
    record Quoted(String text) implements Argument {}

    /** An array of one dimension. Where a query takes no array, as on SQLite, it is given as JSON. */
    record Array(List<Argument> elements) implements Argument {}
}
