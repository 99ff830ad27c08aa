package dev.readshape.planner.measure;

import static java.util.stream.Collectors.joining;

import dev.readshape.model.NamedQuery;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Probe;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.Value;
import dev.readshape.planner.workload.QueryText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A read, and the query that counts the records that it processes.
 *
 * @param processed its last column is the count
 */
record MeasuredQuery(Template read, Template processed) {
    private static final Set<String> ENDS_OF_JOIN = Set.of(
            "group", "having", "window", "order", "limit", "offset", "fetch", "for", "union", "intersect", "except");

    /** SQL in which each {@code ?} stands for the argument with the given index. */
    record Template(String sql, List<Integer> parameters) {
        /** The first arguments, in order. */
        static Template inOrder(String sql, int count) {
            return new Template(sql, IntStream.range(0, count).boxed().toList());
        }

        static Template of(List<Token.Plain> tokens, Dialect dialect) {
            return new Template(
                    tokens.stream()
                            .map(token -> QueryText.parameterOf(token) > 0 ? "?" : dialect.escape(token.text()))
                            .collect(joining()),
                    tokens.stream()
                            .map(token -> QueryText.parameterOf(token) - 1)
                            .filter(index -> index >= 0)
                            .toList());
        }

        Sql with(List<Value> arguments) {
            return new Sql(sql, parameters.stream().map(arguments::get).toList());
        }
    }

    static MeasuredQuery of(QueryText text, Dialect dialect) {
        return new MeasuredQuery(
                Template.of(text.tokens(), dialect), Template.of(countOfJoins(text.tokens()), dialect));
    }

    /** A declared query. Each use of a parameter is a placeholder of its own, so it is given the parameter's type. */
    static MeasuredQuery of(NamedQuery query, Catalog catalog, Dialect dialect) {
        Statement statement = query.statement();
        List<Token.Plain> tokens = new ArrayList<>();
        for (Token.Plain token : statement.tokens()) {
            int parameter = statement.parameter(token);
            tokens.addAll(
                    parameter < 0
                            ? List.of(token)
                            : List.of(
                                    text("coalesce("),
                                    new Token.Plain(Token.Kind.SYMBOL, "$" + (parameter + 1)),
                                    text(", "
                                            + catalog.nullOf(query.parameters()
                                                    .get(parameter)
                                                    .type()) + ")")));
        }
        Description description = query.compiled().description();
        return new MeasuredQuery(
                new Template(description.query(), description.uses()), Template.of(countOfJoins(tokens), dialect));
    }

    /** Some values of the rows whose key columns equal the first arguments. */
    static MeasuredQuery byKey(String values, String table, List<String> key) {
        String from = " FROM %s WHERE %s".formatted(table, matching(key));
        return new MeasuredQuery(
                Template.inOrder("SELECT " + values + from, key.size()),
                Template.inOrder("SELECT count(*)" + from, key.size()));
    }

    /** The condition that each column equals a parameter. */
    static String matching(List<String> columns) {
        return columns.isEmpty() ? "1 = 1" : String.join(" = ? AND ", columns) + " = ?";
    }

    /** Keeps the {@code WITH}, and of each outermost {@code SELECT} only {@code FROM} and {@code WHERE}. */
    private static List<Token.Plain> countOfJoins(List<Token.Plain> tokens) {
        List<Token.Plain> count = new ArrayList<>();
        boolean selected = false;
        int joins = 0;
        boolean inJoin = false;
        int depth = 0;
        Token previous = text("");
        for (Token.Plain token : tokens) {
            boolean keyword = depth == 0 && token.is(Token.Kind.WORD) && !previous.is(".");
            if (keyword && inJoin && ENDS_OF_JOIN.contains(token.text().toLowerCase(Locale.ROOT))) {
                count.add(text(")"));
                inJoin = false;
            } else if (keyword && !inJoin && token.is("from") && !previous.is("distinct")) {
                count.add(text((joins++ == 0 ? "SELECT" : " +") + " (SELECT count(*) "));
                inJoin = true;
            }
            selected |= keyword && token.is("select");
            if (inJoin || !selected) {
                count.add(token);
            }
            depth += token.is("(") || token.is("[") ? 1 : token.is(")") || token.is("]") ? -1 : 0;
            previous = token.is(Token.Kind.SPACE) ? previous : token;
        }
        if (joins == 0) {
            count = new ArrayList<>(tokens);
            count.add(0, text("SELECT count(*) FROM ("));
        }
        count.add(text(joins == 0 ? ") whole" : inJoin ? ")" : ""));
        return count;
    }

    private static Token.Plain text(String sql) {
        return new Token.Plain(Token.Kind.OTHER_LITERAL, sql);
    }

    double countProcessed(Probe probe, List<Value> arguments) {
        return probe.list(
                        processed.with(arguments),
                        row -> row.getDouble(row.getMetaData().getColumnCount()))
                .get(0);
    }

    /** Counts with each set of arguments, which also warms the cache, and then times. */
    Measurement.Run run(Probe probe, List<List<Value>> arguments) {
        RunStatistics statistics = new RunStatistics();
        int tried = RunStatistics.repeat(arguments.size(), i -> {
            long returned = probe.execute(read.with(arguments.get(i))).rows();
            statistics.count(countProcessed(probe, arguments.get(i)), returned);
        });
        RunStatistics.repeat(
                RunStatistics.MOST_RUNS,
                i -> statistics.time(
                        probe.execute(read.with(arguments.get(i % tried))).nanos()));
        Sql first = read.with(arguments.get(0));
        return statistics.toRun(probe.tables(first), probe.steps(first));
    }
}
