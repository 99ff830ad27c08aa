package dev.readshape.tests.soak;

import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.tests.simulation.Dice;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.logging.LogManager;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command: a storm of faults, then a calm in which nothing may grow, with audits throughout. */
@Command(
        name = "scripts/soak",
        description = "Runs every shape and sink under load and random faults, and checks every answer.",
        showDefaultValues = true,
        sortOptions = false)
public final class Soak implements Callable<Integer> {
    private static final int FAULTS_PER_AUDIT = 4;
    private static final int SAMPLES = 40;
    private static final int SAMPLES_PER_AUDIT = 4;

    @Option(names = "--minutes", description = "How long the load runs.")
    private double minutes = 30;

    @Option(names = "--seed", description = "Draws the faults, the requests and some of the schema.")
    private long seed = ThreadLocalRandom.current().nextInt(1_000_000);

    @Option(names = "--source", split = ",", description = "The sources to run side by side.")
    private List<Database.Kind> sources = List.of(Database.Kind.values());

    @Option(names = "--sink", split = ",", description = "The sinks.")
    private List<Store.Kind> sinks = List.of(Store.Kind.values());

    @Option(names = "--faults", description = "Only the faults whose names hold this regular expression.")
    private Pattern chosenFaults = Pattern.compile(".*");

    @Option(names = "--calm", description = "The percentage of the time, at the end, that has no faults.")
    private int calmPercent = 40;

    @Option(names = "--pace", description = "Multiplies the rate of every client.")
    private double pace = 1;

    @Option(names = "--help", usageHelp = true, description = "Shows this text.")
    boolean help;

    private final Report report = new Report();
    private final List<Site> sites = new ArrayList<>();

    /** Exiting ends every server that was started. */
    public static void main(String[] arguments) {
        LogManager.getLogManager().reset();
        System.exit(new CommandLine(new Soak())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() {
        report.say("seed %d, %s minutes on %s".formatted(seed, minutes, sources));
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> report.fail("the soak", new InterruptedException("a signal ended it"))));
        try {
            run(new Dice(seed));
        } catch (Exception | AssertionError e) {
            report.fail("the soak", e);
        }
        return report.conclude(sites) ? 0 : 1;
    }

    private void run(Dice dice) throws Exception {
        List<Store> stores = sinks.parallelStream().map(Store.Kind::launch).toList();
        for (Database.Kind kind : sources) {
            sites.add(new Site(kind, stores, report, dice.split(), pace));
        }
        sites.forEach(Site::startClients);
        report.startLoad();
        Duration length = Duration.ofMillis((long) (minutes * 60_000));
        Duration calm = length.multipliedBy(calmPercent).dividedBy(100);
        storm(length.minus(calm), new Faults(sites, stores, chosenFaults, report, dice), dice);
        calm(calm);
    }

    private void storm(Duration length, Faults faults, Dice dice) throws Exception {
        long end = Waits.deadline(length);
        int longestPauseMillis = (int) Math.min(15_000, length.toMillis() / 50);
        for (int count = 1; !Waits.hasPassed(end); count++) {
            Thread.sleep(dice.between(0, longestPauseMillis));
            faults.injectNext();
            if (count % FAULTS_PER_AUDIT == 0) {
                audit();
            }
        }
        audit();
    }

    private void calm(Duration length) throws Exception {
        if (length.isZero()) {
            return;
        }
        report.say("no more faults");
        List<Gauges> gauges = new ArrayList<>();
        for (Site site : sites) {
            site.restartForGood();
            gauges.add(new Gauges(site));
        }
        long end = Waits.deadline(length);
        for (int count = 1; !Waits.hasPassed(end) || count <= Gauges.FEWEST_SAMPLES; count++) {
            Thread.sleep(length.toMillis() / SAMPLES);
            gauges.forEach(Gauges::sample);
            if (count % SAMPLES_PER_AUDIT == 0) {
                audit();
            }
        }
        audit();
        gauges.forEach(each -> report.say(each.table()));
        gauges.forEach(Gauges::assertFlat);
    }

    private void audit() throws Exception {
        report.say("audit");
        for (Site site : sites) {
            site.audit();
        }
    }
}
