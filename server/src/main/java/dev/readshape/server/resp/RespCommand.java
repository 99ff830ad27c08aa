package dev.readshape.server.resp;

import java.util.List;
import java.util.Locale;

/**
 * One command.
 *
 * @param arity as Redis gives it: the number of words with the name, or where negative, the least number
 * @param lastKey the position of the last word that is a key, or -1 for the last word; 0 where it takes no key
 */
record RespCommand(String name, int arity, Kind kind, int lastKey, Action action) {
    enum Kind {
        /** Allowed before the token has been given. */
        GREETING("no_auth"),
        PLAIN("readonly"),
        /** It may start while other increments are under way, since counters take their calls in order. */
        INCREMENT("write");

        final String flag;

        Kind(String flag) {
            this.flag = flag;
        }
    }

    /** Replies once, at once or {@linkplain RespSession#later later}, or throws. The first word is the command's name. */
    @FunctionalInterface
    interface Action {
        void run(RespSession session, List<String> words);
    }

    boolean takes(int words) {
        return arity < 0 ? words >= -arity : words == arity;
    }

    /** Its entry in the reply to {@code COMMAND}. */
    List<Object> description() {
        int firstKey = lastKey == 0 ? 0 : 1;
        return List.of(name.toLowerCase(Locale.ROOT), arity, List.of(kind.flag), firstKey, lastKey, firstKey);
    }
}
