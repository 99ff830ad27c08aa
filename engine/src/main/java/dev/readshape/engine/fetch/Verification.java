package dev.readshape.engine.fetch;

import dev.readshape.engine.follow.ShapeState;
import dev.readshape.model.error.ReadshapeException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of comparing a shape with the source.
 *
 * @param compared documents, a list's partitions, or the entries of an index or a sink
 * @param skipped those that were not wholly in memory, and so are answered from the source anyway, or kept changing
 * @param examples the first few differences
 * @param notCompared why nothing of the shape was compared; null where it was, or has no rows
 */
public record Verification(
        String shape,
        long compared,
        long skipped,
        long different,
        long repaired,
        List<Difference> examples,
        @Nullable Omission notCompared) {

    public static final int KEYS_PER_CHECK = 500;
    public static final int MOST_EXAMPLES = 20;

    /**
     * The results for all shapes. Its JSON form is a contract with users.
     *
     * @param outcome {@link #EQUAL}, {@link #DIFFERENT} or {@link #INCOMPLETE}
     */
    public record Report(String outcome, List<Verification> shapes) {
        public static final String EQUAL = "equal";
        public static final String DIFFERENT = "different";
        /** Nothing differs, but nothing was compared: of a shape that has rows, or at all. */
        public static final String INCOMPLETE = "incomplete";

        public static Report of(List<Verification> shapes) {
            if (shapes.stream().anyMatch(shape -> shape.different() > 0)) {
                return new Report(DIFFERENT, shapes);
            }
            boolean complete = shapes.stream().allMatch(shape -> shape.notCompared() == null)
                    && shapes.stream().anyMatch(shape -> shape.compared() > 0);
            return new Report(complete ? EQUAL : INCOMPLETE, shapes);
        }
    }

    /** Each part is JSON, with {@code null} for a document that does not exist. */
    public record Difference(String key, String held, String source) {}

    /**
     * Why nothing of a shape was compared.
     *
     * @param broken whether it cannot be read at all
     */
    public record Omission(boolean broken, String problem, String hint) {}

    /** The result for a shape that is read through or broken. */
    public static Verification ofUnheld(String shape, ShapeState shapeState) {
        return ofFailure(shape, shapeState instanceof ShapeState.Broken, shapeState.unavailable());
    }

    public static Verification ofFailure(String shape, boolean broken, ReadshapeException reason) {
        return new Verification(shape, 0, 0, 0, 0, List.of(), new Omission(broken, reason.getMessage(), reason.hint()));
    }

    /** The same, saying why where it passed over all that it met. */
    public Verification explained() {
        return compared > 0 || skipped == 0 || notCompared != null
                ? this
                : omitted("all of it was changing, or only partly in memory", "verify again, or raise --memory");
    }

    public Verification withRepaired(long count) {
        return new Verification(shape, compared, skipped, different, count, examples, notCompared);
    }

    Verification omitted(String problem, String hint) {
        return new Verification(
                shape, compared, skipped, different, repaired, examples, new Omission(false, problem, hint));
    }
}
