package dev.readshape.planner.outline;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.readshape.model.Field;
import dev.readshape.model.Relation;
import dev.readshape.model.Shape;
import dev.readshape.model.spec.FieldSpec;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.model.spec.ShapeSpec;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.catalog.Column;
import dev.readshape.sql.Strategy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A shape as a tree of joins.
 *
 * @param bound null without a source
 */
public record Outline(ShapeSpec spec, @Nullable Shape bound, List<Branch> branches) {
    /** A field as written, and as bound if it is. */
    private record Member(FieldSpec spec, @Nullable Field field) {
        FieldSpec.@Nullable RelationSpec written() {
            if (spec instanceof FieldSpec.Nested nested) {
                return nested.relation();
            }
            return spec instanceof FieldSpec.Aggregate aggregate ? aggregate.relation() : null;
        }

        @Nullable
        Relation relation() {
            if (field instanceof Field.Nested nested) {
                return nested.relation();
            }
            return field instanceof Field.Aggregate aggregate ? aggregate.relation() : null;
        }

        /** Equal for two fields that read the same rows. */
        Object rows() {
            return requireNonNullElse(relation(), String.valueOf(written()));
        }

        List<Member> members() {
            return spec instanceof FieldSpec.Nested nested
                    ? pair(nested.fields(), field instanceof Field.Nested bound ? bound.fields() : null)
                    : List.of();
        }
    }

    public static Outline of(ShapeSpec spec, @Nullable Shape bound) {
        List<String> key = spec.kind() == ShapeKind.DOCUMENT
                ? spec.key().stream().map(Text::value).toList()
                : List.of();
        return new Outline(
                spec,
                bound,
                branches(pair(spec.fields(), bound == null ? null : bound.fields()), spec.table(), key, List.of()));
    }

    public String name() {
        return spec.name().value();
    }

    public boolean isList() {
        return spec.kind() == ShapeKind.LIST;
    }

    /** Without a source, its {@code from} is taken to be a table. */
    public Strategy strategy() {
        return bound == null ? Strategy.MAINTAINED : bound.strategy();
    }

    /** The tables that its {@code from} reads, where that is a database view. */
    public List<Text> baseTables() {
        return Optional.ofNullable(bound).map(shape -> shape.table().lineage()).stream()
                .flatMap(lineage -> lineage.bases().stream())
                .map(base -> spec.table().with(base.table().toString()))
                .toList();
    }

    /** The branches at every depth, parents first. */
    public List<Branch> allBranches() {
        return flatten(branches).toList();
    }

    /** Every mention of a table, the shape's own first. */
    public List<Text> tables() {
        List<Text> tables = new ArrayList<>(List.of(spec.table()));
        tables.addAll(baseTables());
        for (Branch branch : allBranches()) {
            Optional.ofNullable(branch.through()).ifPresent(tables::add);
            tables.add(branch.table());
        }
        return tables;
    }

    private static Stream<Branch> flatten(List<Branch> level) {
        return level.stream().flatMap(branch -> Stream.concat(Stream.of(branch), flatten(branch.branches())));
    }

    private static List<Member> pair(List<FieldSpec> specs, @Nullable List<Field> fields) {
        return IntStream.range(0, specs.size())
                .mapToObj(i -> new Member(specs.get(i), fields == null ? null : fields.get(i)))
                .toList();
    }

    private static List<Branch> branches(
            List<Member> members, Text parent, List<String> parentKey, List<Relation> above) {
        Map<Object, List<Member>> sharing = new LinkedHashMap<>();
        members.stream()
                .filter(member -> member.written() != null)
                .forEach(member -> sharing.computeIfAbsent(member.rows(), rows -> new ArrayList<>())
                        .add(member));
        return sharing.values().stream()
                .map(sharers -> branch(sharers, parent, parentKey, above))
                .toList();
    }

    private static Branch branch(List<Member> sharers, Text parent, List<String> parentKey, List<Relation> above) {
        FieldSpec.RelationSpec written = requireNonNull(sharers.get(0).written());
        Relation relation = sharers.get(0).relation();
        List<FieldSpec.Nested> shown = sharers.stream()
                .map(Member::spec)
                .filter(FieldSpec.Nested.class::isInstance)
                .map(FieldSpec.Nested.class::cast)
                .toList();
        boolean totals = shown.size() < sharers.size();
        boolean lookUp = written.through() == null
                && (relation == null
                        ? !totals
                                && shown.stream()
                                        .allMatch(field ->
                                                !field.many() && field.order().isEmpty())
                        : relation.table().isUnique(relation.theirs()));
        boolean oneOrder =
                shown.stream().map(field -> field.order().toString()).distinct().count() == 1;
        int shownRows = shown.stream().mapToInt(FieldSpec.Nested::limit).max().orElse(0);
        List<Member> members =
                sharers.stream().flatMap(member -> member.members().stream()).toList();
        List<Relation> path =
                Stream.concat(above.stream(), Stream.ofNullable(relation)).toList();
        return new Branch(
                written.table(),
                written.through(),
                lookUp,
                relation == null
                        ? guessJoin(written, parent, parentKey)
                        : relation.matched().stream().map(Column::name).toList(),
                oneOrder ? shown.get(0).order() : List.of(),
                shownRows,
                totals || !oneOrder || shownRows == Field.Nested.UNLIMITED || written.through() != null,
                members.size() + sharers.size() - shown.size(),
                branches(members, written.table(), List.of(), path),
                path);
    }

    private static List<String> guessJoin(FieldSpec.RelationSpec written, Text parent, List<String> parentKey) {
        if (!written.join().isEmpty()) {
            return written.join().stream().map(pair -> pair.theirs().value()).toList();
        }
        boolean namedAlike = !parentKey.isEmpty() && !parentKey.equals(List.of("id"));
        return namedAlike
                ? parentKey
                : List.of(parent.value().substring(parent.value().lastIndexOf('.') + 1) + "_id");
    }
}
