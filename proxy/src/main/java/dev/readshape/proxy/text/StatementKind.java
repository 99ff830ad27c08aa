package dev.readshape.proxy.text;

/** What the proxy needs to know of a statement. */
public enum StatementKind {
    /** One query, which may yet turn out to write. */
    SELECT,
    /** It neither writes nor changes its session, and is never held: {@code SHOW}, a savepoint, or nothing at all. */
    HARMLESS,
    /** It starts a transaction, and names no isolation level above {@code READ COMMITTED}. */
    BEGIN,
    COMMIT,
    ROLLBACK,
    /** It changes its session, and writes nothing. */
    SETTING,
    /** It changes rows. Its triggers may do anything else. */
    WRITE,
    /** Anything else, several statements included. */
    OTHER
}
