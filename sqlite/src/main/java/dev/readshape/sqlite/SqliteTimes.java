package dev.readshape.sqlite;

import dev.readshape.plan.Expr;
import dev.readshape.plan.SqlFunction;
import dev.readshape.plan.SqlFunction.Trait;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** SQLite's date and time functions. */
final class SqliteTimes {
    /** All but {@code strftime} are that function with a format of their own. */
    private static final Map<String, String> FORMATS =
            Map.of("date", "%F", "time", "%T", "datetime", "%F %T", "unixepoch", "%s", "julianday", "%J");

    private static final Map<String, String> KEYWORDS =
            Map.of("current_date", "date", "current_time", "time", "current_timestamp", "datetime");
    private static final Expr NOW = new Expr.Now(ColumnType.of("timestamptz", ValueKind.TIMESTAMP_TZ));
    private static final Value SAMPLE = Value.of("2000-01-01");

    private SqliteTimes() {}

    static Optional<Expr> call(String written, List<Expr> arguments) {
        String name = KEYWORDS.getOrDefault(written, written);
        List<Expr> all = new ArrayList<>(arguments);
        if (FORMATS.containsKey(name)) {
            all.add(0, new Expr.Literal(Value.of(FORMATS.get(name)), SqliteTypes.TEXT));
        } else if (!name.equals("strftime") || arguments.isEmpty()) {
            return Optional.empty();
        }
        if (all.size() == 1) {
            all.add(new Expr.Literal(Value.of("now"), SqliteTypes.TEXT));
        }
        List<Expr> modifiers = all.subList(2, all.size());
        requireKnown(name, all.get(0), modifiers);
        if (constant(all.get(1)).filter("now"::equalsIgnoreCase).isPresent()) {
            if (modifiers.isEmpty() && name.equals("julianday")) {
                return Optional.of(new SqlFunction(
                                name,
                                SqliteTypes.NUMBER,
                                values -> Value.of(TimeValues.julianDay(values[0].asTime())),
                                Trait.MONOTONIC)
                        .of(NOW));
            }
            all.set(1, present(all.get(0), modifiers));
        }
        ColumnType type = name.equals("julianday") || name.equals("unixepoch") ? SqliteTypes.NUMBER : SqliteTypes.TEXT;
        return Optional.of(SqlFunction.strict(name, type, all, values -> apply(name, values)));
    }

    /** The present as text, no finer than the call can show. */
    private static Expr present(Expr format, List<Expr> modifiers) {
        boolean byDay = constant(format).filter(TimeValues::showsDateAlone).isPresent()
                && modifiers.stream()
                        .allMatch(modifier -> constant(modifier)
                                .filter(TimeValues::movesWholeDays)
                                .isPresent());
        boolean bySecond = constant(format).filter(text -> !isPrecise(text)).isPresent();
        String shown = byDay ? "%F" : bySecond ? "%F %T" : "%F %R:%f";
        return new SqlFunction(
                        "now as " + shown,
                        SqliteTypes.TEXT,
                        values -> Value.of(TimeValues.format(shown, values[0].asTime())),
                        bySecond ? new Trait[] {Trait.MONOTONIC, Trait.STEPWISE} : new Trait[] {Trait.MONOTONIC})
                .of(NOW);
    }

    /** A format or a modifier that memory lacks would leave every row undecided. */
    private static void requireKnown(String name, Expr format, List<Expr> modifiers) {
        List<String> constants = modifiers.stream()
                .flatMap(modifier -> constant(modifier).stream())
                .toList();
        try {
            Value sample = constants.contains("unixepoch") ? Value.of(0) : SAMPLE;
            TimeValues.read(sample, constants, false)
                    .ifPresent(time -> constant(format).ifPresent(text -> show(name, text, time)));
        } catch (Undecided e) {
            throw new Unsupported(name + "() with this format or modifier");
        }
    }

    /** Takes the format, the time and its modifiers. */
    private static Value apply(String name, Value[] values) {
        String format = SqliteValues.text(values[0]);
        List<String> modifiers =
                Stream.of(values).skip(2).map(SqliteValues::text).toList();
        return TimeValues.read(values[1], modifiers, isPrecise(format))
                .map(time -> show(name, format, time))
                .orElse(Value.NULL);
    }

    private static Value show(String name, String format, LocalDateTime time) {
        Undecided.unless(!format.isEmpty());
        return switch (name) {
            case "julianday" -> Value.of(TimeValues.julianDay(time));
            case "unixepoch" -> Value.of(time.toEpochSecond(ZoneOffset.UTC));
            default -> Value.of(TimeValues.format(format, time));
        };
    }

    private static boolean isPrecise(String format) {
        return format.contains("%f") || format.contains("%J");
    }

    private static Optional<String> constant(Expr expr) {
        return expr instanceof Expr.Literal literal && literal.value().isText()
                ? Optional.of(literal.value().asText())
                : Optional.empty();
    }
}
