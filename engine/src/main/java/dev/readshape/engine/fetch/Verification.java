package dev.readshape.engine.fetch;

import java.util.List;

/**
 * The result of comparing a shape with the source.
 *
 * @param skipped documents that were not wholly in memory, and so are answered from the source anyway
 * @param examples the first few differences
 */
public record Verification(
        String shape, long compared, long skipped, long different, long repaired, List<Difference> examples) {

    /** The results for all shapes. Its JSON form is a contract with users. */
    public record Report(List<Verification> shapes) {}

    /** Each part is JSON, with {@code null} for a document that does not exist. */
    public record Difference(String key, String held, String source) {}
}
