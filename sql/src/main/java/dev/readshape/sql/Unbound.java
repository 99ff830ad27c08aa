package dev.readshape.sql;

/** Names a construct past which binding cannot go on, so that not even the rows that the query reads can be narrowed down. */
final class Unbound extends RuntimeException {
    Unbound(String construct) {
        super(construct, null, false, false);
    }

    static void unless(boolean understood, String construct) {
        if (!understood) {
            throw new Unbound(construct);
        }
    }
}
