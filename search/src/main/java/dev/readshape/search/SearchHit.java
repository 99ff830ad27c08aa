package dev.readshape.search;

import dev.readshape.plan.value.Key;

/**
 * A document that a search found.
 *
 * @param score higher for a better match; it means nothing outside its own search
 * @param document the JSON as it is now, or its selected fields, which is the caller's to keep
 */
@SuppressWarnings("ArrayRecordComponent")
public record SearchHit(Key key, float score, byte[] document) {}
