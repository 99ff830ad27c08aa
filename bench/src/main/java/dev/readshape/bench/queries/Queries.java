package dev.readshape.bench.queries;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.HttpConnection;
import dev.readshape.bench.harness.Machine;
import dev.readshape.bench.parcels.Source;
import dev.readshape.bench.queries.Operation.Call;
import dev.readshape.engine.Explanation;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Loopback;
import dev.readshape.testkit.ReadshapeProcess;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The hot reads of two sites on one core, beside prepared SQL. The peer has a server of its own, which nothing follows. */
@Command
public final class Queries implements Comparison {
    private static final int CALLS = 5_000;
    private static final int WRITES = 20_000;
    private static final double TURN_SECONDS = 0.5;

    /** On one core the JIT compiler competes with the requests, and takes this long to finish. */
    private static final double COMPILE_SECONDS = 30;

    private static final int SHORTENING = 5;

    @Option(names = "--site", paramLabel = "NAME", description = "For queries: microblog or shop. Default: both.")
    private @Nullable String siteName;

    @Option(names = "--endpoint", paramLabel = "REGEX", description = "For queries: the reads to serve. Default: all.")
    private @Nullable Pattern endpointNames;

    @Option(names = "--seconds", paramLabel = "S", description = "For queries: the length of a read's turn.")
    private @Nullable Double seconds;

    @Option(names = "--calls", paramLabel = "N", description = "For queries: how many calls of a read are drawn.")
    private @Nullable Integer calls;

    @Option(names = "--resp", description = "For queries: the Redis protocol in place of HTTP.")
    private boolean overResp;

    @Option(names = "--short", description = "For queries: a fifth of the calls, the warm-up and the turns' length.")
    private boolean isShort;

    @Override
    public String name() {
        return "queries";
    }

    @Override
    public boolean isPartial() {
        return siteName != null || endpointNames != null || seconds != null || calls != null || overResp || isShort;
    }

    @Override
    public void run(Bench bench) throws Exception {
        Map<Site, List<Operation>> chosen = new EnumMap<>(Site.class);
        for (Site site : Site.values()) {
            List<Operation> reads = site.reads().stream()
                    .filter(read -> endpointNames == null
                            || endpointNames.matcher(read.name()).matches())
                    .toList();
            if (!reads.isEmpty() && (siteName == null || siteName.equals(site.id()))) {
                chosen.put(site, reads);
            }
        }
        if (chosen.isEmpty()) {
            throw new IllegalArgumentException("no read matches --site and --endpoint");
        }
        for (Map.Entry<Site, List<Operation>> site : chosen.entrySet()) {
            measure(bench, site.getKey(), site.getValue());
        }
    }

    private void measure(Bench bench, Site site, List<Operation> reads) throws Exception {
        Source source = Source.of(bench);
        Source twin = Source.twin(bench);
        long client = ProcessHandle.current().pid();
        String allCores = Machine.coresOf(client);
        int divisor = isShort ? SHORTENING : 1;
        try (Database followed = source.empty(Database.Kind.POSTGRES);
                Database alone = twin.empty(Database.Kind.POSTGRES);
                ReadshapeProcess readshape =
                        new ReadshapeProcess().model(Site.model(reads)).source(followed)) {
            System.err.printf("  generating the %s%n", site.id());
            site.fill(followed, bench.scale(Site.USUAL_ROWS));
            site.fill(alone, bench.scale(Site.USUAL_ROWS));
            List<Call> writes = site.drawWrites(alone, WRITES);
            List<Endpoint> endpoints = new ArrayList<>();
            for (Operation read : reads) {
                endpoints.add(new Endpoint(read.draw(alone, requireNonNullElse(calls, CALLS / divisor))));
            }
            readshape.run("setup").orThrow();
            Map<String, Explanation> explanations = explain(readshape, followed);
            int respPort = Loopback.freePort();
            readshape.onCores(Machine.SERVER_CORE).serve("--resp", Integer.toString(respPort));
            QueryConnection.Factory protocol = () -> overResp
                    ? new QueryConnection.OverResp(respPort)
                    : new QueryConnection.OverHttp(new HttpConnection(readshape.port()));
            System.err.printf("  the server is process %d, on port %d%n", readshape.pid(), readshape.port());
            confine(source.pid(), Machine.SERVER_CORE);
            confine(twin.pid(), Machine.SERVER_CORE);
            Machine.confine(client, Machine.CLIENT_CORE);
            try (SqlSession ourSession = new SqlSession(followed);
                    SqlSession peerSession = new SqlSession(alone);
                    ServedQueries ours = new ServedQueries(readshape, protocol, source.pid(), ourSession, writes);
                    PreparedSql peer = new PreparedSql(alone, twin.pid(), peerSession, writes)) {
                new SiteContests(
                                bench, site, endpoints, ours, peer, requireNonNullElse(seconds, TURN_SECONDS / divisor))
                        .run(peerSession, COMPILE_SECONDS / divisor, explanations);
            }
        } finally {
            Stream.of(client, source.pid(), twin.pid()).forEach(pid -> confine(pid, allCores));
        }
    }

    private static Map<String, Explanation> explain(ReadshapeProcess readshape, Database database) {
        ModelSpec model =
                ModelSpec.read(readshape.folder().resolve("readshape.yaml"), Map.of("DATABASE_URL", database.url()));
        Map<String, Explanation> explanations = new LinkedHashMap<>();
        try (var source = dev.readshape.plan.source.Source.open(database.url(), readshape.folder())) {
            model.queries().forEach(query -> explanations.put(query.name().value(), Explanation.of(query, source)));
        }
        return explanations;
    }

    /** Also the sessions that a postmaster has already started, of which some may be ending. */
    private static void confine(long pid, String cores) {
        Machine.confine(pid, cores);
        ProcessHandle.of(pid).orElseThrow().children().forEach(child -> {
            try {
                Machine.confine(child.pid(), cores);
            } catch (IllegalStateException e) {
                if (child.isAlive()) {
                    throw e;
                }
            }
        });
    }
}
