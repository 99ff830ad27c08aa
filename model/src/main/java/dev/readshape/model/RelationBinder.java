package dev.readshape.model;

import static java.util.stream.Collectors.joining;

import dev.readshape.model.error.Problems;
import dev.readshape.model.spec.FieldSpec;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.sql.Expression;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out how the rows of {@code related} join to a row of {@code parent}. */
record RelationBinder(Catalog catalog, Table parent, Table related) {
    /** Columns that are equal pair by pair. */
    private record Join(List<Column> theirs, List<Column> ours) {
        Join reversed() {
            return new Join(/* theirs= */ ours, /* ours= */ theirs);
        }

        @Override
        public String toString() {
            return IntStream.range(0, theirs.size())
                    .mapToObj(i -> theirs.get(i) + ": " + ours.get(i))
                    .collect(joining(", ", "join: {", "}"));
        }
    }

    Relation bind(FieldSpec.RelationSpec spec, boolean preferOutward) {
        Problems problems = new Problems();
        Expression where = Optional.ofNullable(spec.where())
                .flatMap(sql ->
                        problems.attempt(() -> new ExpressionBinder(catalog, related, parent, Map.of()).condition(sql)))
                .orElse(null);
        Optional<Relation> relation = problems.attempt(() -> {
            if (spec.through() != null) {
                return through(spec, spec.through(), where);
            }
            Join join = spec.join().isEmpty() ? inferred(spec.table(), preferOutward) : written(spec.join(), related);
            return new Relation(related, join.theirs(), join.ours(), null, where);
        });
        problems.throwIfAny();
        return relation.orElseThrow();
    }

    private Join inferred(Text at, boolean preferOutward) {
        List<Join> outward = outward(parent, related);
        List<Join> candidates = preferOutward && !outward.isEmpty() ? outward : inward(parent, related);
        return only(candidates, outward, parent, related, at);
    }

    /** A written {@code join} names the near side, and the far side is then the key that is left. */
    private Relation through(FieldSpec.RelationSpec spec, Text name, @Nullable Expression where) {
        Table link = NameBinder.table(catalog, name);
        Join near = spec.join().isEmpty()
                ? only(eitherWay(parent, link), List.of(), parent, link, name)
                : written(spec.join(), link);
        List<Join> candidates = eitherWay(link, related).stream()
                .filter(far -> !parent.equals(related) || !far.ours().equals(near.theirs()))
                .toList();
        if (candidates.size() != 1) {
            throw name.problem(
                    "%d foreign keys relate %s to %s, and `through` needs one"
                            .formatted(candidates.size(), link, related),
                    "nest the two steps instead: a `many` of %s with a `join` inside".formatted(link));
        }
        Join far = candidates.get(0);
        return new Relation(
                related, far.theirs(), near.ours(), new Relation.Through(link, near.theirs(), far.ours()), where);
    }

    private Join written(List<FieldSpec.JoinSpec> pairs, Table their) {
        List<Join> joins = Problems.mapAll(pairs, pair -> {
            List<Column> columns = Problems.mapAll(
                    List.of(true, false),
                    isTheirs -> isTheirs
                            ? NameBinder.column(their, pair.theirs())
                            : NameBinder.column(parent, pair.ours()));
            new ExpressionBinder(catalog, their, parent, Map.of())
                    .typeOf(
                            "%s.%s = %s.%s"
                                    .formatted(
                                            Catalog.ROW,
                                            columns.get(0).sql(),
                                            Catalog.PARENT,
                                            columns.get(1).sql()),
                            pair.theirs().with(pair.theirs() + ": " + pair.ours()));
            return new Join(columns.subList(0, 1), columns.subList(1, 2));
        });
        return new Join(
                joins.stream().map(join -> join.theirs().get(0)).toList(),
                joins.stream().map(join -> join.ours().get(0)).toList());
    }

    private static Join only(List<Join> candidates, List<Join> others, Table our, Table their, Text at) {
        if (candidates.size() == 1) {
            return candidates.get(0);
        }
        List<Join> choices = candidates.isEmpty() ? others : candidates;
        throw at.problem(
                (candidates.isEmpty() ? "no foreign key joins %s to %s" : "several foreign keys join %s to %s")
                        .formatted(their, our),
                choices.isEmpty()
                        ? "add `join: {column of %s: column of %s}`".formatted(their, our)
                        : "add "
                                + choices.stream().map(join -> "`" + join + "`").collect(joining(" or ")));
    }

    private static List<Join> eitherWay(Table our, Table their) {
        return Stream.concat(inward(our, their).stream(), outward(our, their).stream())
                .toList();
    }

    /** The foreign keys that point from our table at theirs. */
    private static List<Join> outward(Table our, Table their) {
        return our.foreignKeys().stream()
                .filter(key -> key.target().equals(their.name()))
                .map(key -> new Join(columns(their, key.targetColumns()), columns(our, key.columns())))
                .distinct()
                .toList();
    }

    private static List<Join> inward(Table our, Table their) {
        return outward(/* our= */ their, /* their= */ our).stream()
                .map(Join::reversed)
                .toList();
    }

    private static List<Column> columns(Table table, List<String> names) {
        return names.stream().map(name -> table.findColumn(name).orElseThrow()).toList();
    }
}
