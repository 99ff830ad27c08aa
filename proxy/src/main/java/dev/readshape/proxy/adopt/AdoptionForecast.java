package dev.readshape.proxy.adopt;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.engine.evaluate.QueryLayout;
import dev.readshape.model.NamedQuery;
import dev.readshape.model.spec.ProxySpec;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.Watch;
import dev.readshape.planner.forecast.StatementClassifier;
import dev.readshape.postgres.UnproxiedSource;
import dev.readshape.postgres.ValueWriters;
import dev.readshape.proxy.text.NormalizedStatement;
import dev.readshape.proxy.text.Template;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Tells how the proxy would answer statements that the source has recorded, by the code that adopts them. One thread. */
public final class AdoptionForecast implements StatementClassifier {
    private static final String NO_RIGHT = "42501";
    private static final Set<String> NOT_THERE = Set.of("42P01", "42703", "3F000");

    private final Dialect dialect;
    private final UnproxiedSource source;
    private final StatementCompiler compiler;
    private final List<String> schemas;

    public AdoptionForecast(Source postgres, ProxySpec spec) {
        dialect = postgres.dialect();
        source = new UnproxiedSource(postgres);
        compiler = new StatementCompiler(source.catalog(), spec);
        schemas = compiler.proxied().usualSchemas();
    }

    @Override
    public Optional<Read> read(String recorded) {
        List<Template> variants = new NormalizedStatement(recorded)
                .variants().stream()
                        .flatMap(variant -> Stream.ofNullable(variant.template()))
                        .toList();
        return variants.stream()
                .findFirst()
                .map(first -> new Read(first.saved(), first.shown(), () -> classify(variants)));
    }

    /** The first variant that the source accepts decides. */
    private Placement classify(List<Template> variants) {
        Template first = variants.get(0);
        Optional<String> unexamined =
                StatementCompiler.whyUnexamined(first, first.isHarmless(compiler.proxied()::mayAct));
        if (unexamined.isPresent()) {
            return Placement.passed(unexamined.get());
        }
        String state = null;
        for (Template variant : variants) {
            List<String> types = variant.slots().stream()
                    .map(slot -> requireNonNullElse(slot.sql(), ""))
                    .toList();
            try {
                return place(compiler.compile(new StatementForm(variant, schemas, types)));
            } catch (StatementCompiler.Refused e) {
                state = e.state;
                if (state == null) {
                    return Placement.passed(String.valueOf(e.getMessage()));
                }
                if (state.equals(NO_RIGHT)) {
                    return Placement.unknown(
                            "this role may not read its tables, which `GRANT pg_read_all_data` would allow");
                }
                if (NOT_THERE.contains(state)) {
                    return Placement.unknown(
                            "it names a table or a column that has gone, or that is not on this role's search_path");
                }
            }
        }
        return Placement.unknown(
                "the source refuses it without its constants (%s); give it whole to `readshape explain --sql`"
                        .formatted(state));
    }

    private Placement place(NamedQuery query) {
        Optional<Watch> tooWide = QueryLayout.of(query, dialect).watches().stream()
                .filter(source::isTooWide)
                .findFirst();
        if (tooWide.isPresent()) {
            return Placement.passed(
                    "it reads the wide table %s other than by its primary key; REPLICA IDENTITY FULL on the table would lift that"
                            .formatted(tooWide.get().table()));
        }
        String unwritable = query.types().stream()
                .filter(type -> !ValueWriters.canWrite(type))
                .findFirst()
                .map(type -> "it returns a value of type " + type.sql())
                .orElse(null);
        return new Placement(query.strategy(), StatementCompiler.reasonOf(query), query, unwritable);
    }
}
