package dev.readshape.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.readshape.engine.Engine;
import dev.readshape.engine.list.Answer;
import dev.readshape.engine.list.ListShape;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.provider.MethodSource;

/** A list query is refused as the client's mistake, or memory answers it as the database does. */
class ListQueryFuzzTest {
    /** No filter can confine a query to the second list's window, so the database answers all of its queries. */
    private static final String MODEL = """
            lists:
              held: &list
                from: sample
                fields: [id, n, price, ratio, name, code, flag, day, at, mood, uid, raw, {parts: {many: part, value: id}}]
              asked: {<<: *list, keep: 1d after seen}
            """;

    private static final Map<Database.Kind, Engine> ENGINES = new HashMap<>();

    private record Rows(String json, OptionalLong total, boolean fromMemory) {}

    static Stream<byte[]> queries() {
        return Inputs.of(
                "price=gte.1.5&n=lt.1e3&order=price.desc.nullslast,id&limit=2&offset=1",
                "or=(name.in.(a,\"é,\\\"\",b),not.and(flag.is.true,ratio.neq.0.5))",
                "select=flag,total:price.sum(),count(),day.max(),n.avg()&order=total",
                "name=ilike.a*\\%&code=not.like._b*&select=*",
                "day=lte.2026-03-01&at=gt.2026-03-01T10:00:00.25+01:00",
                "mood=in.(glad,sad)&code=in.(ab,1)&order=mood",
                "n=eq. -7\t&price=lt.1e00001",
                "n=not.in.(0,-7,3)&ratio=in.(0.5,1024)&price=in.(1.5,-2.00)",
                "uid=eq.00000000-0000-0000-0000-000000000001&raw=gte.\\x00&select=id,parts");
    }

    @AfterAll
    static void stop() {
        ENGINES.values().forEach(Engine::close);
    }

    @MethodSource("queries")
    @FuzzTest
    void postgresQuery(byte[] query) {
        check(Database.Kind.POSTGRES, new String(query, UTF_8));
    }

    @MethodSource("queries")
    @FuzzTest
    void sqliteQuery(byte[] query) {
        check(Database.Kind.SQLITE, new String(query, UTF_8));
    }

    private static void check(Database.Kind kind, String query) {
        Engine engine =
                ENGINES.computeIfAbsent(kind, absent -> Sample.on(kind).serve(Sample.parse(MODEL.getBytes(UTF_8))));
        Map<String, List<String>> parameters = new LinkedHashMap<>();
        for (String parameter : query.split("&", -1)) {
            String[] pair = parameter.split("=", 2);
            parameters.computeIfAbsent(pair[0], name -> new ArrayList<>()).add(pair[pair.length - 1]);
        }
        Rows held;
        try {
            held = rows(engine.list("held"), parameters);
        } catch (ReadshapeException e) {
            if (e.code() != ErrorCode.INVALID_ARGUMENT && e.code() != ErrorCode.TOO_LARGE) {
                throw e;
            }
            return;
        }
        if (held.fromMemory()) {
            assertThat(rows(engine.list("asked"), parameters))
                    .as(query)
                    .isEqualTo(new Rows(held.json(), held.total(), false));
        }
    }

    private static Rows rows(ListShape list, Map<String, List<String>> parameters) {
        try (Answer answer = Waits.result(list.query(List.of(), parameters, true))) {
            Buffer json = new Buffer();
            for (boolean more = true; more; ) {
                more = answer.next(json);
            }
            return new Rows(
                    json.toString(), answer.heading().total(), answer.heading().fromMemory());
        }
    }
}
