package dev.readshape.engine;

import dev.readshape.engine.fetch.VerifyProgress;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An engine's state at one moment. Its JSON form is a contract with users.
 *
 * @param problems all that is wrong; empty where nothing is
 * @param reloads how often the model has been reloaded since the start
 * @param reloading whether a reload is under way
 * @param diskProblem why the data folder is not being kept up to date; null while it is
 * @param missingIndexes a statement for each index that fills need and the source lacks
 * @param verifying how far a server's {@code verify} has come; null while there is none
 * @param proxy with the statements that have the most calls; null where there is no proxy
 */
public record Status(
        boolean ready,
        List<Problem> problems,
        String instance,
        long reloads,
        boolean reloading,
        SourceStatus source,
        long memoryBytes,
        long memoryBudgetBytes,
        @Nullable String diskProblem,
        List<ShapeStatus> shapes,
        List<ViewStatus> views,
        List<String> missingIndexes,
        VerifyProgress.@Nullable Step verifying,
        @Nullable ProxyStatus proxy) {
    public Status withVerifying(VerifyProgress.@Nullable Step step) {
        return new Status(
                ready,
                problems,
                instance,
                reloads,
                reloading,
                source,
                memoryBytes,
                memoryBudgetBytes,
                diskProblem,
                shapes,
                views,
                missingIndexes,
                step,
                proxy);
    }

    /**
     * One view. Its bytes also count in each of its users'.
     *
     * @param state {@code loading}, {@code complete} or {@code partial}
     * @param users the shapes that read it
     */
    public record ViewStatus(String description, String state, long keys, long memoryBytes, List<String> users) {}

    /**
     * Something that is wrong.
     *
     * @param kind the {@link Kind#id} of what
     * @param subject the shape, thread or other part that it is wrong with
     */
    public record Problem(String kind, String subject, String message, String hint) {
        /** The stable names of problems. */
        public enum Kind {
            THREAD_DEAD,
            SOURCE_UNAVAILABLE,
            NEEDS_SETUP,
            STREAM_FAILING,
            STREAM_BEHIND,
            DISK_FAILING,
            SHAPE_BROKEN,
            READ_THROUGH,
            FLUSH_FAILING,
            SEARCH_FAILING,
            SINK_FAILING,
            THREAD_FAILING;

            /** The name as it appears in JSON. */
            public String id() {
                return name().toLowerCase(Locale.ROOT);
            }
        }
    }

    /**
     * The source, as the engine sees it.
     *
     * @param state {@code following}, {@code catching_up}, {@code unavailable} or {@code needs_setup}
     * @param lagMillis how long the last mark took to come through the stream
     * @param backlog how many {@code backlogUnit} the source is keeping for this instance
     * @param readings how many transactions have been opened to read rows
     * @param rebuiltGroups how many groups deltas could not keep current
     */
    public record SourceStatus(
            String description,
            String state,
            @Nullable String problem,
            @Nullable String hint,
            long lagMillis,
            long backlog,
            String backlogUnit,
            String whileStopped,
            long changes,
            long readings,
            long rebuiltGroups) {}

    /**
     * One shape.
     *
     * @param state {@code serving}, {@code loading}, {@code read_through} or {@code broken}
     * @param complete whether all of it is in memory
     * @param keys how many keys are in memory
     * @param figures what else a shape of its kind counts
     * @param strategy {@code maintained}, {@code cached} or {@code passed}; null for a shape that has none
     * @param reason the construct that rules out a better strategy, in words that fit after "it uses"
     */
    public record ShapeStatus(
            String name,
            String kind,
            String state,
            @Nullable String problem,
            @Nullable String hint,
            boolean needsSetup,
            boolean complete,
            long keys,
            long memoryBytes,
            long awaitingRebuild,
            long hits,
            long misses,
            Map<String, Long> figures,
            @Nullable String strategy,
            @Nullable String reason) {}
}
