package dev.readshape.fuzz;

import dev.readshape.engine.CheckedModel;
import dev.readshape.engine.Engine;
import dev.readshape.engine.EngineOptions;
import dev.readshape.engine.Installation;
import dev.readshape.model.NameBinder;
import dev.readshape.model.error.Location;
import dev.readshape.model.error.Problems;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.yaml.Text;
import dev.readshape.model.yaml.YamlFile;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Source;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.TempFolder;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A small database with a column of each kind. It lasts as long as the JVM. */
public final class Sample {
    private static final Map<Database.Kind, Sample> SHARED = new ConcurrentHashMap<>();
    private static final String POSTGRES_TABLES = """
            CREATE TYPE mood AS ENUM ('sad', 'fine', 'glad');
            CREATE TABLE sample(id int PRIMARY KEY, n bigint, price numeric, ratio float8, name text COLLATE "en-x-icu",
              code char(3), flag boolean, day date, at timestamptz, mood mood, uid uuid, raw bytea, doc jsonb, tags text[],
              grid int[], seen timestamp)""";
    private static final String SQLITE_TABLES = """
            CREATE TABLE sample(id integer PRIMARY KEY, n integer, price numeric, ratio real, name text,
              code text COLLATE NOCASE, flag boolean, day date, at timestamp, mood, uid text, raw blob, doc text, tags text,
              grid text, seen timestamp)""";
    private static final String ROWS = """
            CREATE TABLE part(id integer PRIMARY KEY, sample_id integer REFERENCES sample, weight integer, label text);
            INSERT INTO sample VALUES
              (1, 0, 1.50, 0.5, 'a', 'ab', true, '2026-03-01', '2026-03-01 10:00:00Z', 'sad',
               '00000000-0000-0000-0000-000000000001', '\\x00', '{"a": 1}', '{a}', '{1}', '2026-03-01 10:00:00'),
              (2, -7, -2, -4, 'Ab%', 'AB', false, '1999-12-31', '2026-03-02 00:00:00.5Z', 'glad',
               'ffffffff-0000-0000-0000-000000000002', '\\xff', '[]', '{}', '{}', '1970-01-01 00:00:00'),
              (3, 4000000000, 10.25, 1024, 'é,"', '1', true, '2026-03-01', NULL, 'fine', NULL, NULL, NULL, NULL, NULL, NULL);
            INSERT INTO sample(id, name) VALUES (4, ''), (5, NULL);
            INSERT INTO part VALUES (1, 1, 5, 'x'), (2, 1, 7, 'y'), (3, 2, NULL, NULL)""";

    private final TempFolder folder = new TempFolder("fuzz");
    private final Database database;
    private final Source source;
    private final Catalog catalog;

    /** For a test that writes. */
    public Sample(Database.Kind kind) {
        database = kind.create();
        database.execute((kind == Database.Kind.POSTGRES ? POSTGRES_TABLES : SQLITE_TABLES) + ";" + ROWS);
        source = Source.open(database.url(), folder.path());
        catalog = source.catalog();
    }

    public static Sample on(Database.Kind kind) {
        return SHARED.computeIfAbsent(kind, Sample::new);
    }

    public static Text text(String value) {
        return new Text(value, new Location("fuzz", 1), true);
    }

    public static ModelSpec parse(byte[] yaml) {
        Problems problems = new Problems();
        ModelSpec spec = ModelSpec.parse(Path.of("fuzz"), YamlFile.parse("fuzz", yaml), Map.of("A", "a"), problems);
        problems.throwIfAny();
        return spec;
    }

    public Database database() {
        return database;
    }

    public Source source() {
        return source;
    }

    public Catalog catalog() {
        return catalog;
    }

    public Table table() {
        return NameBinder.table(catalog, text("sample"));
    }

    public CheckedModel check(ModelSpec spec) {
        return CheckedModel.of(spec, new Problems(), source, catalog);
    }

    public Path dataFolder() {
        return folder.resolve("data");
    }

    public Engine serve(ModelSpec model) {
        String instance = Capture.DEFAULT_INSTANCE;
        Installation.setup(model, source, instance, new Capture.SetupOptions(false, false));
        Engine engine =
                Engine.start(model, source, new EngineOptions(instance, dataFolder(), 64 << 20, Clock.systemUTC()));
        Await.until("the engine is ready", engine::isReady);
        return engine;
    }
}
