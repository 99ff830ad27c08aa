package dev.readshape.tests.lists;

import dev.readshape.engine.Engine;
import dev.readshape.engine.list.Answer;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.work.Waits;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A list query's whole answer. */
record Listed(String json, Answer.Heading heading) {
    /** The query is a URL's, without the escaping. */
    static Listed of(Engine engine, String list, List<String> partition, String query) {
        return of(engine, list, partition, query, true);
    }

    /** The same without the total. */
    static Listed page(Engine engine, String list, List<String> partition, String query) {
        return of(engine, list, partition, query, false);
    }

    private static Listed of(Engine engine, String list, List<String> partition, String query, boolean counted) {
        Map<String, List<String>> parameters = new LinkedHashMap<>();
        for (String parameter : query.isEmpty() ? List.<String>of() : List.of(query.split("&", -1))) {
            int equals = parameter.indexOf('=');
            parameters
                    .computeIfAbsent(parameter.substring(0, equals), name -> new ArrayList<>())
                    .add(parameter.substring(equals + 1));
        }
        try (Answer answer = Waits.result(engine.list(list).query(partition, parameters, counted))) {
            Buffer json = new Buffer();
            for (boolean more = true; more; ) {
                more = answer.next(json);
            }
            return new Listed(json.toString(), answer.heading());
        }
    }

    boolean fromMemory() {
        return heading.fromMemory();
    }
}
