package dev.readshape.plan.source;

import dev.readshape.plan.work.Patience;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one instance adds to a source in order to follow it. */
public interface Capture {
    String DEFAULT_INSTANCE = "default";
    /**
     * How {@link #setup} behaves.
     *
     * @param unboundedLog whether to go ahead although a stopped server could fill the source's disk
     */
    record SetupOptions(boolean dryRun, boolean unboundedLog) {}

    /**
     * What was done, or would be.
     *
     * @param notes what the operator should know about it
     * @param indexes a statement for each index that fills need and the source lacks. None is run.
     */
    record Report(List<String> statements, List<String> notes, List<String> indexes) {
        public static final Report NOTHING = new Report(List.of(), List.of());

        public Report(List<String> statements, List<String> notes) {
            this(statements, notes, List.of());
        }

        public Report then(Report next) {
            return new Report(
                    Stream.concat(statements.stream(), next.statements.stream()).toList(),
                    Stream.concat(notes.stream(), next.notes.stream())
                            .distinct()
                            .toList(),
                    Stream.concat(indexes.stream(), next.indexes.stream()).toList());
        }
    }

    /** The next step where an instance's capture is missing or incomplete. */
    static String setupHint(String instance) {
        return "run `readshape setup%s`".formatted(instance.equals(DEFAULT_INSTANCE) ? "" : " --name " + instance);
    }

    /** Makes capture cover exactly these tables. Repeating it changes nothing. */
    Report setup(List<Watch> watches, SetupOptions options);

    /** Undoes {@link #setup}. Repeating it changes nothing. */
    Report teardown(boolean dryRun);

    /** Checks that capture can be trusted. It is quick, and waits for no lock. */
    Inspection inspect(List<Watch> watches);

    /**
     * Text that changes with whatever could change an answer, and comes through the stream neither as rows nor as a {@link
     * Change.Migration} or a gap. It costs far less than an inspection. Empty where migrations do not come through the stream, and
     * where that much patience is too little.
     */
    default Optional<String> unannouncedStamp(Patience patience) {
        return Optional.empty();
    }

    /**
     * Text that changes with a migration of any table, and with the rights of any role. It reads all of the catalog. From the first
     * call on, {@link #unannouncedStamp} covers those rights too. Empty where the source cannot tell.
     */
    default Optional<String> catalogStamp() {
        return Optional.empty();
    }

    /**
     * Restores what {@link #setup} made and a migration has since broken, and returns the statements that did so. It
     * adds no table that setup did not cover, does nothing before setup or after {@link #teardown}, and takes no lock
     * unless something is broken. Its wait for a lock is short.
     */
    default List<String> mend(List<Watch> watches) {
        return List.of();
    }

    /**
     * Opens the stream after a position. With none, it has every change that came after the first {@link #inspect} and
     * has not been {@linkplain ChangeStream#confirm confirmed}.
     *
     * @throws GapException if the changes after the position are gone
     */
    ChangeStream open(List<Watch> watches, @Nullable Position after);
}
