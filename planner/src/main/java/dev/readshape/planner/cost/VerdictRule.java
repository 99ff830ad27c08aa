package dev.readshape.planner.cost;

import dev.readshape.planner.cost.Advice.Verdict;
import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.figure.FigureSet;
import dev.readshape.planner.figure.Unit;
import java.util.ArrayList;
import java.util.List;

/** Derives a verdict and its reasons from nothing but the figures that a report shows beside it. */
sealed interface VerdictRule {
    /** Load is worth moving off an engine for as long as it takes more than this share. */
    double BUSY_SHARE = 0.5;

    Verdict verdict();

    List<String> reasons();

    FigureSet figures();

    /**
     * A read or a scan.
     *
     * @param records those of one run today
     * @param bestRecords the same with every index, and no needless join
     * @param movable the share of its runs that memory could answer
     * @param load the share of one engine that all reads take at their best, less those that are moved before this one
     * @param hasNeedlessJoins whether it is the query, and not an index, that makes the difference in records
     */
    record Read(
            Figure rate,
            Figure records,
            Figure bestRecords,
            int missingIndexes,
            Figure movable,
            Figure load,
            boolean hasNeedlessJoins)
            implements VerdictRule {
        /** A read that joins more records than this is slow however idle the engine. */
        static final double HEAVY_RECORDS = 1000;

        static boolean isHeavy(Figure rate, Figure bestRecords) {
            return rate.value() > 0 && bestRecords.value() > HEAVY_RECORDS;
        }

        @Override
        public Verdict verdict() {
            if (movable.value() > 0 && (isBusy() || isHeavy(rate, bestRecords))) {
                return Verdict.SHAPE;
            }
            if (missingIndexes > 0) {
                return Verdict.INDEX;
            }
            return hasNeedlessJoins && isCut() ? Verdict.FIX_QUERY : Verdict.KEEP;
        }

        @Override
        public List<String> reasons() {
            String taken = "At their best, the reads still on the database take %s of one engine"
                    .formatted(Unit.PERCENT.format(load.value()));
            String moved = Unit.PERCENT.format(movable.value());
            if (verdict() == Verdict.SHAPE) {
                return List.of(
                        isBusy()
                                ? "%s, and memory would answer %s of this one's runs.".formatted(taken, moved)
                                : "Even with indexes, one run handles %s records, and memory would answer %s of the runs."
                                        .formatted(Unit.COUNT.format(bestRecords.value()), moved));
            }
            List<String> reasons = new ArrayList<>();
            String cut = "cut a run from %s records to %s"
                    .formatted(Unit.COUNT.format(records.value()), Unit.COUNT.format(bestRecords.value()));
            if (missingIndexes > 0) {
                reasons.add("%s would %s, with no second store."
                        .formatted(
                                missingIndexes == 1 ? "The index below" : "The indexes below",
                                isCut() && !hasNeedlessJoins ? cut : "spare each run a scan of the table"));
            } else if (isCut() && !hasNeedlessJoins) {
                reasons.add("The indexes are there. A query that stops at its limit uses them to %s.".formatted(cut));
            }
            if (isCut() && hasNeedlessJoins) {
                reasons.add(
                        "Today's query joins tables that it does not need. Leaving them out would %s, with no second store."
                                .formatted(cut));
            }
            reasons.add(taken
                    + (isBusy() ? ", but memory would answer none of this one's runs." : ", which leaves it room."));
            return reasons;
        }

        @Override
        public FigureSet figures() {
            FigureSet figures = new FigureSet();
            figures.put("ops_per_s", "reads", Unit.PER_SECOND, rate);
            figures.put("records_per_read", "records a run, today", Unit.COUNT, records);
            figures.put("best_records_per_read", "records a run, at best", Unit.COUNT, bestRecords);
            figures.put("missing_indexes", "missing indexes", Unit.COUNT, Figure.constant(missingIndexes));
            figures.put("share_from_memory", "runs that memory would answer", Unit.PERCENT, movable);
            figures.put("engine_share", "load of the reads still on the database", Unit.PERCENT, load);
            return figures;
        }

        private boolean isBusy() {
            return load.value() > BUSY_SHARE;
        }

        private boolean isCut() {
            return bestRecords.value() < records.value() * 0.99;
        }
    }

    /**
     * Increments of one column.
     *
     * @param rowWrites those that a counter would make of them
     * @param load the share of one engine that all writes take, less those that are moved before this one
     */
    record Increment(Figure rate, Figure rowWrites, Figure load) implements VerdictRule {
        private static final double FREQUENT_PER_SECOND = 10;

        /** Whether a counter pays however idle the engine. */
        static boolean isHot(Figure rate, Figure rowWrites) {
            return rate.value() >= FREQUENT_PER_SECOND && rowWrites.value() <= rate.value() / 2;
        }

        @Override
        public Verdict verdict() {
            return isHot(rate, rowWrites) || (load.value() > BUSY_SHARE && saves()) ? Verdict.COUNTER : Verdict.KEEP;
        }

        @Override
        public List<String> reasons() {
            String turns = "A counter turns %s increments into %s row writes"
                    .formatted(Unit.PER_SECOND.format(rate.value()), Unit.PER_SECOND.format(rowWrites.value()));
            String taken = "the writes still on the database take %s of one engine"
                    .formatted(Unit.PERCENT.format(load.value()));
            if (verdict() == Verdict.COUNTER) {
                return List.of(isHot(rate, rowWrites) ? turns + "." : "%s, and %s.".formatted(turns, taken));
            }
            return List.of(
                    saves()
                            ? "%s, but %s, so a plain UPDATE will do.".formatted(turns, taken)
                            : "A counter would save no row write: the increments are spread over so many rows that each gets at most one between two flushes. If few rows get most of them, say how many as `active`.");
        }

        @Override
        public FigureSet figures() {
            FigureSet figures = new FigureSet();
            figures.put("ops_per_s", "increments", Unit.PER_SECOND, rate);
            figures.put("row_writes_per_s", "row writes with a counter", Unit.PER_SECOND, rowWrites);
            figures.put("engine_share", "load of the writes still on the database", Unit.PERCENT, load);
            return figures;
        }

        private boolean saves() {
            return rowWrites.value() < rate.value();
        }
    }

    /** A pattern whose kind alone decides. */
    record Kind(Verdict verdict) implements VerdictRule {
        @Override
        public List<String> reasons() {
            return List.of();
        }

        @Override
        public FigureSet figures() {
            return new FigureSet();
        }
    }
}
