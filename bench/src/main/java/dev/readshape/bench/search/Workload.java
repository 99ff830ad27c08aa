package dev.readshape.bench.search;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.readshape.bench.harness.LoadTools;
import dev.readshape.bench.harness.Trial;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Http;
import java.net.URLEncoder;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Some searches of one kind, put in random order to either side from the client's core. */
record Workload(String title, List<String> texts) {
    /** The best ten, with their documents. */
    private static final String BEST = """
            SELECT tracking_no, ts_rank(words, query) AS score, document
            FROM searched, plainto_tsquery('simple', %s) query
            WHERE words @@ query ORDER BY score DESC LIMIT 10""";

    private static final Pattern KEY = Pattern.compile("\"key\":\\[\"([^\"]+)\"]");
    private static final int CHECKED = 10;
    private static final int HTTP_CONNECTIONS = 16;

    /** The texts are the values of an expression over some of the documents. */
    static Workload of(Database database, String title, String expression) {
        return new Workload(
                title,
                database.column(
                        "SELECT %s FROM (SELECT document::jsonb d FROM searched ORDER BY md5(tracking_no) LIMIT 200) some_of"
                                .formatted(expression)));
    }

    /** The two rank differently, so each hit must be a match for PostgreSQL too, and there must be as many. */
    void check(Http server, Database database) {
        for (String text : texts.subList(0, Math.min(CHECKED, texts.size()))) {
            List<String> keys = KEY.matcher(server.get(path(text)).orThrow())
                    .results()
                    .map(key -> key.group(1))
                    .toList();
            Set<String> matches = Set.copyOf(database.column(
                    "SELECT tracking_no FROM searched WHERE words @@ plainto_tsquery('simple', ?)", text));
            Trial.check(
                    !keys.isEmpty()
                            && matches.containsAll(keys)
                            && keys.size()
                                    == database.rows(BEST.formatted("?"), text).size(),
                    text + " finds " + keys);
        }
    }

    double wrkPerSecond(Http server, int seconds) {
        String paths = texts.stream().map(text -> '"' + path(text) + '"').collect(joining(",", "({", "})"));
        return LoadTools.wrk(server, "%s[math.random(%d)]".formatted(paths, texts.size()), HTTP_CONNECTIONS, seconds);
    }

    double pgbenchPerSecond(Database database, int connections, int seconds) {
        String text = texts.stream()
                .map(each -> "'" + each.replace("'", "''") + "'")
                .collect(joining(",", "(ARRAY[", "])[:n]"));
        String script = "\\set n random(1, %d)%n%s;%n".formatted(texts.size(), BEST.formatted(text));
        return LoadTools.pgbench(database, script, connections, seconds);
    }

    private static String path(String text) {
        return "/v1/search/tracking?q=" + URLEncoder.encode(text, UTF_8);
    }
}
