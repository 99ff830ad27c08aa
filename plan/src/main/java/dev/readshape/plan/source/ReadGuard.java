package dev.readshape.plan.source;

/** Ends a read that stands in another session's way. Close it before the read's transaction ends. */
@FunctionalInterface
public interface ReadGuard extends AutoCloseable {
    /** For a database in which readers block nobody. */
    ReadGuard NONE = () -> false;

    /** Whether it has ended the read, whose connection is then closed. */
    boolean gaveWay();

    /** After this, it leaves the connection alone. */
    @Override
    default void close() {}
}
