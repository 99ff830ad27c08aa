package dev.readshape.model;

import dev.readshape.model.error.Location;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.Problems;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import dev.readshape.model.spec.QuerySpec;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.sql.Statement;
import dev.readshape.sql.CompiledQuery;
import dev.readshape.sql.QueryCompiler;
import java.util.ArrayList;
import java.util.List;

/** Has the database check a query, and gives its parameters their defaults. */
final class QueryBinder {
    private QueryBinder() {}

    static NamedQuery bind(QuerySpec spec, Catalog catalog) {
        Statement statement;
        CompiledQuery compiled;
        try {
            statement = Statement.parse(spec.sql().value(), catalog.lexer());
        } catch (IllegalArgumentException e) {
            throw refusal(spec, e, "write one SELECT, with parameters as :name");
        }
        try {
            compiled = QueryCompiler.compile(statement, catalog);
        } catch (Statement.Refusal e) {
            throw refusal(spec, e, "correct the SQL; a query is one SELECT that the source can run read-only");
        }
        if (compiled.description().names().isEmpty()) {
            throw spec.sql()
                    .problem("the query %s has no columns".formatted(spec.name()), "name at least one after SELECT");
        }
        List<NamedQuery.Parameter> parameters = new ArrayList<>();
        for (String name : statement.parameters()) {
            parameters.add(new NamedQuery.Parameter(
                    name, compiled.description().parameters().get(parameters.size()), null));
        }
        Problems.mapAll(spec.defaults(), written -> {
            int index = statement.parameters().indexOf(written.parameter().value());
            if (index < 0) {
                throw written.parameter()
                        .problem(
                                "%s has no parameter %s".formatted(spec.name(), written.parameter()),
                                Suggestions.hint(written.parameter().value(), statement.parameters()));
            }
            return parameters.set(index, withDefault(parameters.get(index), written));
        });
        return new NamedQuery(
                spec.name().value(),
                statement,
                List.copyOf(parameters),
                spec.one(),
                spec.onDemand(),
                AccessBinder.ofQuery(spec, parameters),
                compiled);
    }

    private static ModelException refusal(QuerySpec spec, IllegalArgumentException cause, String hint) {
        Location start = spec.sql().at();
        return new ModelException(
                new Location(start.file(), start.line() + (cause instanceof Statement.Refusal at ? at.line() : 0)),
                "the query %s is refused: %s".formatted(spec.name(), cause.getMessage()),
                hint);
    }

    private static NamedQuery.Parameter withDefault(NamedQuery.Parameter parameter, QuerySpec.Default written) {
        List<Argument> values =
                written.values().stream().map(QueryBinder::argument).toList();
        try {
            return new NamedQuery.Parameter(
                    parameter.name(),
                    parameter.type(),
                    parameter.valueOf(written.isList() ? new Argument.Array(values) : values.get(0)));
        } catch (ReadshapeException e) {
            throw written.parameter().problem(e.getMessage(), e.hint());
        }
    }

    private static Argument argument(Text value) {
        return value.isBare("null", "~")
                ? Argument.NULL
                : value.quoted() ? new Argument.Quoted(value.value()) : new Argument.Spelled(value.value());
    }
}
