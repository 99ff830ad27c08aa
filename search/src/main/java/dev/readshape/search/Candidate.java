package dev.readshape.search;

import dev.readshape.plan.value.Key;

/** An entry that matched. Its document may have changed since it was indexed. */
record Candidate(Key key, float score, long fingerprint) {}
