package dev.readshape.server.resp;

import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.Engine;
import dev.readshape.engine.KeyNames;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/** {@code SCAN}, over one document shape after another. A cursor is the shape's position above the shape's own cursor. */
final class ScanCommand {
    private static final int SHAPE_SHIFT = 31;
    private static final int NONE = -1;
    private static final int USUAL_COUNT = 100;
    private static final String USAGE = "SCAN cursor [MATCH pattern] [COUNT count] [TYPE string]";

    private record Options(Glob match, int count, boolean wantsStrings) {}

    private final Engine engine;

    /** Every shape that there has been, so that a reload moves no position under a client's cursor. */
    private final CopyOnWriteArrayList<String> names = new CopyOnWriteArrayList<>();

    ScanCommand(Engine engine) {
        this.engine = engine;
    }

    void run(RespSession session, List<String> words) {
        long cursor = Refusal.integer(words.get(1));
        if (cursor < 0) {
            throw new Refusal("ERR", "invalid cursor", "start from 0");
        }
        Options options = options(words);
        List<String> served =
                engine.allDocuments().stream().map(DocumentShape::name).toList();
        names.addAllAbsent(served);
        int position = nextShape(cursor >> SHAPE_SHIFT, served, options);
        if (position == NONE) {
            session.reply.value(List.of("0", List.of()));
            return;
        }
        DocumentShape shape = engine.documents(names.get(position));
        long within = position == cursor >> SHAPE_SHIFT ? cursor & ((1L << SHAPE_SHIFT) - 1) : 0;
        session.later(shape.scanKeys(within, options.count()), page -> {
            long at = page.cursor() == 0 ? nextShape(position + 1L, served, options) : position;
            List<String> keys = page.keys().stream()
                    .map(key -> KeyNames.of(shape.name(), key))
                    .filter(options.match()::matches)
                    .toList();
            session.reply.value(List.of(Long.toString(at == NONE ? 0 : at << SHAPE_SHIFT | page.cursor()), keys));
        });
    }

    private int nextShape(long from, List<String> served, Options options) {
        for (long position = from; position < names.size() && options.wantsStrings(); position++) {
            String name = names.get((int) position);
            if (served.contains(name) && options.match().mayMatchUnder(name + ":")) {
                return (int) position;
            }
        }
        return NONE;
    }

    private static Options options(List<String> words) {
        Map<String, String> given = new HashMap<>();
        for (int at = 2; at + 1 < words.size(); at += 2) {
            given.put(words.get(at).toUpperCase(Locale.ROOT), words.get(at + 1));
        }
        long count = given.containsKey("COUNT") ? Refusal.integer(given.get("COUNT")) : USUAL_COUNT;
        if (words.size() % 2 != 0
                || count < 1
                || !Set.of("MATCH", "COUNT", "TYPE").containsAll(given.keySet())) {
            throw Refusal.syntax(USAGE);
        }
        return new Options(
                new Glob(given.getOrDefault("MATCH", "*")),
                (int) Math.min(count, Integer.MAX_VALUE),
                given.getOrDefault("TYPE", "string").equalsIgnoreCase("string"));
    }
}
