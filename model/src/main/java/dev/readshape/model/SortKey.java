package dev.readshape.model;

import dev.readshape.plan.catalog.Column;

/** One term of an order, with nothing left to a default. */
public record SortKey(Column column, boolean descending, boolean nullsFirst) {}
