package dev.readshape.plan.catalog;

import java.util.List;

/** Columns of one table that point at columns of another, pair by pair. */
public record ForeignKey(List<String> columns, TableName target, List<String> targetColumns) {}
