package dev.readshape.sinks.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.engine.Engine;
import dev.readshape.engine.feed.Mirror;
import dev.readshape.engine.feed.Mirroring;
import dev.readshape.engine.fetch.Verification;
import dev.readshape.engine.fetch.VerifyProgress;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.work.Waits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Compares a store with its shape while both keep changing. It is itself a mirror, so it is shown every document and
 * then every change. A document that differs is a suspect, and counts only if it still differs once the store has
 * caught up, with no change to it in between.
 */
final class SinkVerifier<I> implements Mirror {
    private static final int MOST_EXAMPLES = 20;
    private static final int MOST_ATTEMPTS = 3;
    private static final int MOST_SUSPECT_BYTES = 32 << 20;
    private static final int BYTES_PER_SUSPECT = 200;
    private static final int KEYS_PER_CHECK = 1000;

    private record Suspect<I>(String key, Sink.Entry<I> expected) {}

    private final Target<I> target;
    private final Sink.Reader<I> reader;
    private final VerifyProgress progress;
    private final Map<I, Suspect<I>> suspects = new HashMap<>();
    private final List<Verification.Difference> examples = new ArrayList<>();
    private long suspectBytes;
    private long compared;
    private long skipped;
    private long different;
    private boolean surveyed;

    private SinkVerifier(Target<I> target, Sink.Reader<I> reader, VerifyProgress progress) {
        this.progress = progress;
        this.target = target;
        this.reader = reader;
    }

    /** It blocks. The runnable returns once the store has every change applied before it was called. */
    static <I> Verification run(Engine engine, Target<I> target, Runnable awaitDelivered, VerifyProgress progress) {
        awaitDelivered.run();
        try (Sink.Reader<I> reader = target.sink().read()) {
            SinkVerifier<I> verifier = new SinkVerifier<>(target, reader, progress);
            Mirroring mirroring = engine.mirror("verify " + target.name(), target.shape(), verifier);
            try {
                progress.await(mirroring.caughtUp());
                return verifier.settle(awaitDelivered, mirroring);
            } finally {
                mirroring.discard();
            }
        }
    }

    @Override
    public synchronized void write(List<Update> updates) {
        List<Suspect<I>> shown = updates.stream()
                .map(update -> new Suspect<>(update.key().toString(), target.entry(update)))
                .toList();
        shown.forEach(latest -> suspects.replace(latest.expected().id(), latest));
        if (!surveyed) {
            survey(shown);
        }
    }

    @Override
    public void flush() {}

    @Override
    public synchronized void listKeys(Consumer<List<Key>> batches) {
        if (!surveyed) {
            guarded(() -> target.list(
                    reader,
                    batches,
                    strays -> survey(strays.stream()
                            .map(id -> new Suspect<>(
                                    Value.of(id.toString()).json(), new Sink.Entry<>(id, Optional.empty())))
                            .toList())));
            surveyed = true;
        }
    }

    private synchronized void survey(List<Suspect<I>> shown) {
        compared += shown.size();
        progress.add(shown.size());
        Map<I, String> differences = differences(shown);
        for (Suspect<I> suspect : shown) {
            if (!differences.containsKey(suspect.expected().id())) {
                continue;
            }
            if (suspectBytes < MOST_SUSPECT_BYTES) {
                suspects.put(suspect.expected().id(), suspect);
                suspectBytes += BYTES_PER_SUSPECT
                        + suspect.expected().json().map(json -> json.length).orElse(0);
            } else {
                compared--;
                skipped++;
            }
        }
    }

    private Verification settle(Runnable awaitDelivered, Mirroring mirroring) {
        for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
            List<Suspect<I>> before = suspects();
            awaitDelivered.run();
            Map<I, String> differences = differences(before);
            Waits.result(mirroring.caughtUp());
            judge(before, differences);
        }
        synchronized (this) {
            return new Verification(
                    target.name(),
                    compared - suspects.size(),
                    skipped + suspects.size(),
                    different,
                    0,
                    List.copyOf(examples),
                    null);
        }
    }

    private synchronized List<Suspect<I>> suspects() {
        return List.copyOf(suspects.values());
    }

    private synchronized void judge(List<Suspect<I>> before, Map<I, String> differences) {
        for (Suspect<I> suspect : before) {
            I id = suspect.expected().id();
            String held = differences.get(id);
            if (held == null) {
                suspects.remove(id);
            } else if (suspects.remove(id, suspect) && different++ < MOST_EXAMPLES) {
                String expected = suspect.expected()
                        .json()
                        .map(json -> new String(json, UTF_8))
                        .orElse("null");
                examples.add(new Verification.Difference(suspect.key(), held, expected));
            }
        }
    }

    private synchronized Map<I, String> differences(List<Suspect<I>> some) {
        Map<I, String> differences = new HashMap<>();
        for (int from = 0; from < some.size(); from += KEYS_PER_CHECK) {
            List<Sink.Entry<I>> expected = some.stream()
                    .skip(from)
                    .limit(KEYS_PER_CHECK)
                    .map(Suspect::expected)
                    .toList();
            guarded(() -> differences.putAll(reader.differences(expected)));
        }
        return differences;
    }

    /** The mirroring logs what it is thrown. */
    private void guarded(Runnable reading) {
        try {
            reading.run();
        } catch (ReadshapeException e) {
            throw e;
        } catch (RuntimeException e) {
            throw target.hide(e);
        }
    }
}
