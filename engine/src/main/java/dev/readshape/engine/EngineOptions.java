package dev.readshape.engine;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.source.Capture;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Clock;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How an engine runs.
 *
 * @param instance tells apart engines that share a source
 * @param memoryBytes the most that shapes may take; the JVM's limit on direct memory must allow for it
 * @param mends whether it restores what {@code setup} made, once that has broken
 */
public record EngineOptions(String instance, Path dataFolder, long memoryBytes, Clock clock, boolean mends) {

    private static final Pattern INSTANCE = Pattern.compile("[a-z0-9][a-z0-9_-]{0,29}");

    public EngineOptions {
        checkInstance(instance);
    }

    public EngineOptions(String instance, Path dataFolder, long memoryBytes, Clock clock) {
        this(instance, dataFolder, memoryBytes, clock, true);
    }

    /** The name becomes part of names in the source, so it is kept plain. */
    public static String checkInstance(String instance) {
        if (!INSTANCE.matcher(instance).matches()) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "an instance cannot be called " + instance,
                    "use up to 30 lower-case letters, digits, _ and -");
        }
        return instance;
    }

    /** The folder that the user chose, or else {@code .readshape} beside the model. A named instance has one in it. */
    public static Path dataFolder(@Nullable Path chosen, ModelSpec model, String instance) {
        if (chosen != null) {
            return chosen;
        }
        Path folder = model.folder().resolve(".readshape");
        return instance.equals(Capture.DEFAULT_INSTANCE)
                ? folder
                : folder.resolve("instances").resolve(instance);
    }

    /** A quarter of the memory of the machine, or of the container. */
    public static long defaultMemoryBytes() {
        return ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class)
                        .getTotalMemorySize()
                / 4;
    }
}
