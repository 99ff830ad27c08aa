package dev.readshape.sql;

import dev.readshape.plan.Expr;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.source.Description;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query with the best strategy that is exact for it.
 *
 * @param reason the construct that rules out a better strategy, in words that fit after "it uses"; null for the best
 * @param plan for a cached query, it only tells which rows the answer depends on; a passed one reads no table
 * @param outputs a maintained query's columns
 * @param variables how many the plan has
 */
public record CompiledQuery(
        Description description,
        Strategy strategy,
        @Nullable String reason,
        QueryPlan plan,
        List<Expr> outputs,
        int variables) {}
