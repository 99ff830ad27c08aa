package dev.readshape.proxy.adopt;

import static java.util.stream.Collectors.toSet;

import dev.readshape.model.NamedQuery;
import dev.readshape.model.spec.ProxySpec;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.sql.Statement;
import dev.readshape.postgres.ProxiedCatalog;
import dev.readshape.proxy.text.Template;
import dev.readshape.sql.CompiledQuery;
import dev.readshape.sql.QueryCompiler;
import dev.readshape.sql.Strategy;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decides how the proxy answers a statement, as far as its text and the catalog tell. */
record StatementCompiler(ProxiedCatalog proxied, ProxySpec spec) {
    /** Why a statement is passed, in a whole sentence without values. */
    static final class Refused extends RuntimeException {
        /** The SQLSTATE, where it is the source that refuses it. */
        final @Nullable String state;

        Refused(String reason) {
            this(reason, null);
        }

        Refused(String reason, @Nullable String state) {
            super(reason, null, false, false);
            this.state = state;
        }
    }

    /** Why a statement is passed before it is compiled, if it is. */
    static Optional<String> whyUnexamined(Template template, boolean isHarmless) {
        return isHarmless
                ? Optional.of("it opts out").filter(why -> template.optsOut())
                : Optional.of("it may write, lock rows or change its session");
    }

    /** What rules out a better strategy; null for the best. */
    static @Nullable String reasonOf(NamedQuery query) {
        String construct = query.reason();
        return construct == null ? null : uses(construct);
    }

    /** Throws a {@link Refused} for a statement that is passed. */
    NamedQuery compile(StatementForm form) {
        try {
            Statement statement = form.statement();
            Catalog catalog = proxied.under(form.schemas());
            CompiledQuery compiled = QueryCompiler.compile(statement, catalog);
            Description description = compiled.description();
            Optional.ofNullable(compiled.strategy() == Strategy.PASSED ? compiled.reason() : null)
                    .or(() -> proxied.findDifference(statement, description, form.schemas()))
                    .map(StatementCompiler::uses)
                    .or(() -> whyNotCovered(description.tables(), catalog))
                    .ifPresent(reason -> {
                        throw new Refused(reason);
                    });
            var unused = new CallReader(form, description.parameters(), true);
            List<NamedQuery.Parameter> parameters = IntStream.range(
                            0, form.types().size())
                    .mapToObj(i -> new NamedQuery.Parameter(
                            statement.parameters().get(i),
                            description.parameters().get(i),
                            null))
                    .toList();
            return new NamedQuery("the proxy", statement, parameters, false, true, null, compiled);
        } catch (Statement.Refusal e) {
            // The source's own words may quote a value.
            throw e.getCause() instanceof SQLException cause
                    ? new Refused(
                            "the source refuses it with parameters in place of its values, or for Readshape's role (%s)"
                                    .formatted(cause.getSQLState()),
                            cause.getSQLState())
                    : new Refused(String.valueOf(e.getMessage()));
        } catch (Unsupported e) {
            throw new Refused(uses(String.valueOf(e.getMessage())));
        }
    }

    private Optional<String> whyNotCovered(List<Table> tables, Catalog catalog) {
        if (tables.isEmpty()) {
            return Optional.of("it reads no table");
        }
        Set<TableName> covered = proxied.usual().tables().stream()
                .filter(spec::covers)
                .map(Table::name)
                .collect(toSet());
        return tables.stream()
                .filter(table -> catalog.hasRowSecurity(table) || !covered.contains(table.name()))
                .findFirst()
                .map(table -> (catalog.hasRowSecurity(table)
                                ? "%s has row security"
                                : "%s is not among the proxy's tables")
                        .formatted(table));
    }

    private static String uses(String construct) {
        return "it uses " + Template.withoutConstants(construct);
    }
}
