package dev.readshape.search;

/**
 * A candidate whose document passes the filter.
 *
 * @param cells one for each value that was asked for
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Match(Candidate candidate, byte[] cells) {}
