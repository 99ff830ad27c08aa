package dev.readshape.plan.source;

/**
 * The end of a commit, from which a stream can resume.
 *
 * @param offset grows with each commit
 * @param check tells this commit from one at the same offset in another history, as after a restore from backup
 */
public record Position(long offset, long check) {}
