package dev.readshape.tests.scripted;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.engine.Engine;
import dev.readshape.engine.EngineOptions;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.TempFolder;
import dev.readshape.tests.scripted.Shapes.Shape;
import dev.readshape.tests.scripted.State.Write;
import dev.readshape.tests.simulation.Dice;
import dev.readshape.tests.support.Folders;
import dev.readshape.tests.support.RecordedLog;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One seed's run. Each step is one event at the source or one request. After it the engine runs until it needs the source
 * again, and all that it can answer is checked.
 */
final class Script implements AutoCloseable {
    private static final int ROUNDS = 4;
    private static final int STEPS_PER_ROUND = 200;
    private static final int MOST_REQUESTS = 4;
    private static final long AMPLE_BYTES = 64 << 20;
    private static final Duration PATIENCE = Duration.ofSeconds(50);

    /** A read or a sync that has not been answered yet. */
    private record Request(String name, CompletableFuture<?> answer, Runnable check) {}

    private final long seed;
    private final Dice dice;
    private final Dialect sqlite;
    private final Application application;
    private final History history;
    private final Oracle oracle;
    private final List<Shape> shapes = new ArrayList<>();
    private final List<Request> requests = new ArrayList<>();
    private final List<String> story = new ArrayList<>();
    private final TempFolder folder = new TempFolder("scripted");
    private final RecordedLog log = new RecordedLog();
    private final EngineThreads threads = new EngineThreads();
    private final Queries queries = new Queries();

    private List<Shape> served = List.of();
    private List<Question> questions = List.of();
    private long memoryBytes;
    private ScriptedSource source;
    private Engine engine;

    Script(long seed, Dialect sqlite) throws SQLException {
        this(seed, sqlite, null, null);
    }

    /** For a story that is written out, in which the rows and the shape are not drawn. */
    Script(long seed, Dialect sqlite, @Nullable List<Write> firstRows, @Nullable Shape shape) throws SQLException {
        this.seed = seed;
        this.sqlite = sqlite;
        dice = new Dice(seed);
        application = new Application(dice.split());
        history = new History(firstRows == null ? application.firstRows() : firstRows);
        oracle = new Oracle(history);
        Shapes drawn = new Shapes(dice.split());
        if (shape == null) {
            IntStream.range(0, 5).forEach(i -> shapes.add(drawn.document("d" + i)));
            IntStream.range(0, 2).forEach(i -> shapes.add(drawn.list("l" + i)));
        } else {
            serve(List.of(shape), AMPLE_BYTES);
        }
    }

    /** Returns the story. */
    List<String> run() {
        try {
            configure(dice.split());
            start();
            for (int round = 0; round < ROUNDS; round++) {
                if (round > 0 || dice.oneIn(2)) {
                    settle();
                }
                List<Consumer<Dice>> steps = steps();
                for (int i = 0; i < STEPS_PER_ROUND; i++) {
                    // A step has dice of its own, so what the engine does cannot change the later steps.
                    Dice own = dice.split();
                    step(() -> own.pick(steps).accept(own));
                }
            }
            settle();
            return story;
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError(
                    "Seed %d: %s%n%nThe story:%n%s%n%nThe log:%n%s%nRun it again with: ./test quick -Dtest=ScriptedSourceTest -Dreadshape.seeds=%1$d"
                            .formatted(seed, e.getMessage(), String.join("\n", story), String.join("\n", log.lines())),
                    e);
        }
    }

    @Override
    public void close() throws SQLException {
        stop();
        threads.awaitIdle();
        queries.close();
        log.close();
        folder.close();
    }

    /** The steps to pick from. Each round has its own odds, so that some starve the stream, and others the fills. */
    private List<Consumer<Dice>> steps() {
        List<Consumer<Dice>> steps = new ArrayList<>();
        List<Consumer<Dice>> usual = List.of(
                own -> own.pick(history.invisible(), id -> true).ifPresent(this::makeVisible),
                own -> deliver(own.oneIn(3) ? Integer.MAX_VALUE : 1),
                own -> own.pick(source.snapshots.waiting(), this::deservesSnapshot)
                        .ifPresent(this::takeSnapshot),
                own -> own.pick(source.rows.waiting(), call -> true).ifPresent(this::returnRows),
                own -> source.marks.waiting().forEach(this::writeMark),
                this::read);
        usual.forEach(step -> steps.addAll(Collections.nCopies(dice.pick(List.of(20, 60, 120)), step)));
        steps.addAll(Collections.nCopies(40, own -> commit(application.transaction(), own)));
        steps.addAll(Collections.nCopies(5, own -> sync()));
        steps.addAll(Collections.nCopies(10, own -> syncBriefly()));
        steps.addAll(Collections.nCopies(5, this::syncOne));
        steps.addAll(Collections.nCopies(8, own -> commit(List.of(), 1, null, own)));
        steps.addAll(Collections.nCopies(3, own -> history.setHasOpenWriter(own.oneIn(2))));
        steps.add(this::migrate);
        steps.add(own -> commit(application.truncation(), own));
        steps.add(own -> {
            if (own.oneIn(3)) {
                cutStream();
            } else {
                restart(own);
            }
        });
        return steps;
    }

    private void step(Runnable step) {
        int told = story.size();
        step.run();
        if (story.size() > told) {
            check();
        }
    }

    private void commit(List<Write> writes, Dice own) {
        commit(writes, own.oneIn(6) ? own.between(2, 3) : 1, null, own);
    }

    /** Rewrites a table, of which the stream carries no row, and writes to others in the same transaction. */
    private void migrate(Dice own) {
        List<Write> writes = new ArrayList<>(application.truncation());
        writes.addAll(application.transaction());
        commit(writes, 1, writes.get(0).table(), own);
    }

    private void commit(List<Write> writes, int parts, @Nullable String rewritten, Dice own) {
        history.blocking(writes).forEach(this::makeVisible);
        int id = history.commit(writes, parts, rewritten);
        boolean isAsynchronous = own.oneIn(5);
        tell(
                "T%d commits%s%s%s: %s",
                id,
                parts == 1 ? "" : " in " + parts + " parts",
                isAsynchronous ? " asynchronously" : "",
                rewritten == null ? "" : ", migrating " + rewritten,
                writes);
        if (!isAsynchronous) {
            history.flush();
        }
        if (isAsynchronous || own.oneIn(2)) {
            makeVisible(id);
        }
    }

    /** One step, in which a transaction commits, becomes visible and is delivered. */
    void apply(int parts, Write... writes) {
        step(() -> {
            makeVisible(history.commit(List.of(writes), parts, null));
            history.flush();
            deliver(Integer.MAX_VALUE);
        });
    }

    private void makeVisible(int id) {
        tell("T%d becomes visible", id);
        history.makeVisible(id);
    }

    private void deliver(int most) {
        ScriptedStream stream = source.stream();
        List<History.Entry> entries = stream == null ? List.of() : stream.allow(most);
        if (!entries.isEmpty()) {
            tell("the stream delivers %s", entries);
        }
    }

    /** The same snapshot again would only be turned down again, after a longer pause. */
    private boolean deservesSnapshot(Gate.Call call) {
        return !history.visible().equals(source.retrying.get(call.thread()));
    }

    private void takeSnapshot(Gate.Call call) {
        tell("a %s takes a snapshot", call.caller());
        source.snapshots.release(call);
    }

    private void returnRows(Gate.Call call) {
        tell("a %s gets its rows", call.caller());
        source.rows.release(call);
    }

    private void writeMark(Gate.Call call) {
        tell("a mark is written");
        source.marks.release(call);
    }

    /** Looks for a read that memory cannot answer at once, since the others are made after every step. */
    private void read(Dice own) {
        if (requests.size() < MOST_REQUESTS) {
            Question question = own.pick(
                            questions, each -> each.fromMemory().apply(engine).isEmpty())
                    .orElseGet(() -> own.pick(questions));
            tell("a reader asks for %s", question.name());
            ask(question, true);
        }
    }

    private void ask(Question question, boolean mayBeRefused) {
        BitSet shown = oracle.shown();
        CompletableFuture<String> answer = question.otherwise().apply(engine);
        request(question.name(), answer, mayBeRefused, () -> oracle.check(question, shown, answer.join()));
    }

    private void sync() {
        tell("a reader syncs");
        sync(true);
    }

    private void syncBriefly() {
        tell("a reader syncs, if that is quick");
        BitSet visible = history.visible();
        if (engine.syncShapesBriefly()) {
            oracle.noteSynced(visible);
        }
    }

    private void syncOne(Dice own) {
        BitSet one = new BitSet();
        one.set(history.visible().previousSetBit(Math.max(0, history.visible().length() - own.between(1, 3))));
        tell("a reader waits for T%d", one.length() - 1);
        request("a wait", engine.sync(one.length() - 1L), true, () -> oracle.noteSynced(one));
    }

    private void sync(boolean mayBeRefused) {
        BitSet visible = history.visible();
        request("a sync", engine.sync(), mayBeRefused, () -> oracle.noteSynced(visible));
    }

    /** On a slow machine the script can keep a request waiting for longer than the engine will. */
    private void request(String name, CompletableFuture<?> answer, boolean mayBeRefused, Runnable check) {
        requests.add(new Request(name, answer, () -> {
            try {
                Waits.result(answer);
                check.run();
            } catch (ReadshapeException e) {
                if (!mayBeRefused || (e.code() != ErrorCode.SOURCE_UNAVAILABLE && e.code() != ErrorCode.OVERLOADED)) {
                    throw e;
                }
                tell("  refused: %s", e.getMessage());
            }
        }));
    }

    private void cutStream() {
        tell("the stream's connection is cut");
        Optional.ofNullable(source.stream()).ifPresent(ScriptedStream::close);
        await("a stream is opened", () -> source.stream() != null);
    }

    private void restart(Dice own) {
        boolean crashes = own.oneIn(2);
        tell(crashes ? "the engine crashes" : "the engine stops");
        Path image = folder.resolve("image");
        if (crashes) {
            Folders.copy(folder.resolve("data"), image);
        }
        stop();
        if (crashes) {
            Folders.copy(image, folder.resolve("data"));
        }
        if (own.oneIn(2)) {
            configure(own);
        }
        start();
    }

    /** Some of the shapes, so that a restart widens and narrows the views that they share. */
    private void configure(Dice own) {
        serve(
                shapes.stream()
                        .filter(shape -> !own.oneIn(4) || shape.equals(shapes.get(0)))
                        .toList(),
                own.oneIn(3) ? own.between(500, 3000) : AMPLE_BYTES);
    }

    private void serve(List<Shape> some, long budgetBytes) {
        served = some;
        questions =
                served.stream().flatMap(shape -> Question.allOf(shape).stream()).toList();
        memoryBytes = budgetBytes;
    }

    void start() {
        String yaml = section("documents", shape -> shape.partition() == null)
                + section("lists", shape -> shape.partition() != null);
        tell("the engine starts with %d bytes and this model:%s", memoryBytes, yaml);
        source = new ScriptedSource(history, queries, sqlite);
        engine = Engine.start(
                ModelSpec.read(folder.write("readshape.yaml", yaml), Map.of("DATABASE_URL", "scripted")),
                source,
                new EngineOptions(Capture.DEFAULT_INSTANCE, folder.resolve("data"), memoryBytes, Clock.systemUTC()));
        await("a stream is opened", () -> source.stream() != null);
    }

    private String section(String name, Predicate<Shape> belongs) {
        return served.stream().noneMatch(belongs)
                ? ""
                : served.stream()
                        .filter(belongs)
                        .map(shape -> "\n  " + shape.name() + ": " + shape.yaml())
                        .collect(joining("", "\n" + name + ":", ""));
    }

    private void stop() {
        if (engine != null) {
            source.marks.end(false);
            engine.close();
            source.close();
            requests.clear();
            engine = null;
        }
    }

    /** Holds nothing back until the engine has no work left. Then every read must have an answer, and a current one. */
    void settle() {
        tell("the source holds nothing back");
        history.invisible().forEach(this::makeVisible);
        runUntil("every request is answered", requests::isEmpty);
        sync(false);
        runUntil("the sync ends", requests::isEmpty);
        questions.forEach(question -> {
            if (question.fromMemory().apply(engine).isEmpty()) {
                ask(question, false);
            }
        });
        runUntil(
                "every read is answered, and nothing is loading or stale",
                () -> requests.isEmpty()
                        && engine.status().shapes().stream()
                                .noneMatch(shape -> shape.state().equals("loading") || shape.awaitingRebuild() > 0));
        assertThat(log.lines()).noneMatch(line -> line.startsWith("SEVERE"));
        tell("the engine is current");
    }

    /** It leaves the single events out of the story. */
    private void runUntil(String goal, BooleanSupplier reached) {
        await(goal, () -> {
            int told = story.size();
            for (Gate gate : List.of(source.snapshots, source.rows, source.marks)) {
                gate.waiting().forEach(gate::release);
                awaitIdle();
            }
            deliver(Integer.MAX_VALUE);
            check();
            story.subList(told, story.size()).clear();
            return reached.getAsBoolean();
        });
    }

    private void check() {
        awaitIdle();
        for (Request request : List.copyOf(requests)) {
            if (request.answer().isDone()) {
                tell("  %s is answered", request.name());
                requests.remove(request);
                request.check().run();
            }
        }
        for (Question question : questions) {
            question.fromMemory().apply(engine).ifPresent(answer -> oracle.check(question, oracle.shown(), answer));
        }
    }

    /** A thread that has turned down a snapshot pauses before it asks again, which must not look like being idle. */
    private void awaitIdle() {
        threads.awaitIdle();
        long deadline = Waits.deadline(Duration.ofMillis(200));
        while (!Waits.hasPassed(deadline)
                && !source.snapshots.waiting().stream()
                        .map(Gate.Call::thread)
                        .toList()
                        .containsAll(source.retrying.keySet())) {
            Waits.sleep(Duration.ofMillis(1));
        }
    }

    private void await(String goal, BooleanSupplier reached) {
        for (long deadline = Waits.deadline(PATIENCE); !reached.getAsBoolean(); Waits.sleep(Duration.ofNanos(1))) {
            if (Waits.hasPassed(deadline)) {
                throw new AssertionError("waited in vain until " + goal + ": " + engine.status());
            }
        }
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    private void tell(String format, Object... values) {
        story.add(format.formatted(values));
    }
}
