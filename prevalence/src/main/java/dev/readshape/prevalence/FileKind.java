package dev.readshape.prevalence;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** The numbered files of a ledger. Checkpoint <i>n</i> holds the state from which segment <i>n</i> carries on. */
enum FileKind {
    SEGMENT("journal-", "RSJL"),
    CHECKPOINT("checkpoint-", "RSCP");

    private static final String DRAFT_SUFFIX = ".draft";

    final int magic;
    private final String prefix;
    private final Pattern pattern;

    FileKind(String prefix, String magic) {
        this.prefix = prefix;
        this.magic = Bytes.getInt(magic.getBytes(StandardCharsets.US_ASCII), 0);
        this.pattern = Pattern.compile(prefix + "[0-9]{12}");
    }

    String fileName(long number) {
        return String.format(Locale.ROOT, "%s%012d", prefix, number);
    }

    /** The name that a file has until it is whole and synced. */
    String draftName(long number) {
        return fileName(number) + DRAFT_SUFFIX;
    }

    /** In ascending order. */
    List<Long> numbers(Disk disk) throws IOException {
        return disk.list().stream()
                .filter(pattern.asMatchPredicate())
                .map(name -> Long.valueOf(name.substring(prefix.length())))
                .sorted()
                .toList();
    }

    /** Whether a ledger would take a file of this name for one of its own, whole or not. */
    boolean covers(String name) {
        return name.matches(pattern.pattern() + "(" + Pattern.quote(DRAFT_SUFFIX) + ")?");
    }

    void publish(Disk disk, long number) throws IOException {
        disk.rename(draftName(number), fileName(number));
        disk.syncFolder();
    }

    static void deleteBefore(Disk disk, long number) throws IOException {
        for (FileKind kind : values()) {
            for (long old : kind.numbers(disk)) {
                if (old < number) {
                    disk.delete(kind.fileName(old));
                }
            }
        }
    }

    static void deleteDrafts(Disk disk) throws IOException {
        for (String name : disk.list()) {
            for (FileKind kind : values()) {
                if (kind.covers(name) && name.endsWith(DRAFT_SUFFIX)) {
                    disk.delete(name);
                }
            }
        }
    }
}
