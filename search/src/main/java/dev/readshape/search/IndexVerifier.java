package dev.readshape.search;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.readshape.engine.feed.Mirroring;
import dev.readshape.engine.fetch.Fetcher;
import dev.readshape.engine.fetch.KeyScan;
import dev.readshape.engine.fetch.TableRanges;
import dev.readshape.engine.fetch.Verification;
import dev.readshape.engine.fetch.VerifyProgress;
import dev.readshape.engine.layout.Layout;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Compares a search index with the source, while both keep changing. An entry that differs counts only if it does so in
 * several snapshots, with the index caught up after each, and is not written in all that time. One snapshot would not
 * do: a change to a row that has moved since reaches its old document only with the move.
 */
final class IndexVerifier {
    private static final int ROUNDS = 3;

    private final Fetcher fetcher;
    private final Layout layout;
    private final Index index;
    private final Mirroring mirroring;
    private final VerifyProgress progress;
    private final List<Verification.Difference> examples = new ArrayList<>();
    private long compared;
    private long skipped;
    private long different;

    IndexVerifier(Fetcher fetcher, Layout layout, Index index, Mirroring mirroring, VerifyProgress progress) {
        this.progress = progress;
        this.fetcher = fetcher;
        this.layout = layout;
        this.index = index;
        this.mirroring = mirroring;
    }

    /** It blocks. */
    Verification run(String name) {
        catchUp();
        index.listKeys(this::check);
        KeyScan.start(fetcher.snapshotReads(), layout, null, TableRanges.kept(layout, layout.root()))
                .forEachStep(
                        Verification.KEYS_PER_CHECK,
                        step -> Fetcher.batches(step.keys()).forEach(keys -> {
                            Set<Key> indexed = index.fingerprints(keys).keySet();
                            check(keys.stream()
                                    .filter(key -> !indexed.contains(key))
                                    .toList());
                        }));
        return new Verification(name, compared, skipped, different, 0, List.copyOf(examples), null);
    }

    private void check(List<Key> keys) {
        progress.check();
        Fetcher.isolate(keys, this::checkTogether, (key, failure) -> skipped++);
        progress.add(keys.size());
    }

    private void checkTogether(List<Key> keys) {
        Map<Key, Verification.Difference> suspects = differences(keys, () -> {});
        int unsettled = 0;
        if (!suspects.isEmpty()) {
            Set<Key> unwritten = index.watch(suspects.keySet());
            for (int round = 0; round < ROUNDS && !suspects.isEmpty(); round++) {
                suspects = differences(List.copyOf(suspects.keySet()), this::catchUp);
            }
            int stillDifferent = suspects.size();
            suspects.keySet().retainAll(unwritten);
            unsettled = stillDifferent - suspects.size();
        }
        compared += keys.size() - unsettled;
        skipped += unsettled;
        different += suspects.size();
        suspects.values().stream()
                .limit(Verification.MOST_EXAMPLES - examples.size())
                .forEach(examples::add);
    }

    private Map<Key, Verification.Difference> differences(List<Key> keys, Runnable afterSnapshot) {
        Fetcher.Documents source = fetcher.documentsOfAnyViews(layout, keys, null);
        afterSnapshot.run();
        Map<Key, Long> indexed = index.fingerprints(keys);
        Map<Key, Verification.Difference> differences = new HashMap<>();
        for (Key key : keys) {
            Optional<byte[]> document = Optional.ofNullable(source.json().get(key));
            // An expired document stays in the index until the next sweep.
            boolean expired = document.isPresent()
                    && !source.layout()
                            .root()
                            .keepsAll(requireNonNull(
                                    source.groups().of(source.layout().root()).get(key)));
            if (!expired && !document.map(Entries::fingerprint).equals(Optional.ofNullable(indexed.get(key)))) {
                String entry = document.isPresent() ? "\"an outdated entry\"" : "\"an entry\"";
                differences.put(
                        key,
                        new Verification.Difference(
                                key.toString(),
                                indexed.containsKey(key) ? entry : "null",
                                document.map(json -> new String(json, UTF_8)).orElse("null")));
            }
        }
        return differences;
    }

    private void catchUp() {
        fetcher.awaitStream();
        Waits.result(mirroring.caughtUp());
    }
}
