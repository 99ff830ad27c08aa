package dev.readshape.engine.follow;

import dev.readshape.engine.layout.ViewSet;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.Memory;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.Watch;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The served shapes, and any that are being loaded to take their place, each bound to the catalog. It never changes. */
final class Bindings {
    private final List<Binding> all;
    private final List<Watch> watches;
    private final List<Watch> inspected;

    Bindings(List<Binding> all) {
        this.all = List.copyOf(all);
        watches = Watch.merge(
                all.stream().flatMap(binding -> binding.watches().stream()).toList());
        Stream<Watch> tables = all.stream()
                .flatMap(binding -> binding.layouts().stream())
                .flatMap(layout -> layout.tables().stream())
                .map(table -> Watch.of(table, List.of(), List.of()));
        inspected = Watch.merge(Stream.concat(watches.stream(), tables).toList());
    }

    /** The served shapes come first. */
    List<Binding> all() {
        return all;
    }

    /** All that capture must watch. */
    List<Watch> watches() {
        return watches;
    }

    /** Those, and the tables that are only read through, whose migrations must be noticed too. */
    List<Watch> inspected() {
        return inspected;
    }

    boolean areOf(List<ShapeSet> shapes) {
        return shapes.equals(all.stream().map(Binding::shapes).toList());
    }

    boolean hasBrokenShapes() {
        return all.stream().anyMatch(Binding::hasBrokenShapes);
    }

    List<String> missingIndexes() {
        return all.stream()
                .flatMap(binding -> binding.missingIndexes().stream())
                .distinct()
                .toList();
    }

    /** Binds the sets that it lacks, or with {@code afresh} all of them. */
    Bindings next(List<ShapeSet> shapes, boolean afresh, Source source, Memory memory) {
        Catalog catalog = source.catalog();
        // A layout knows its views by reference, so it must have the very ones that are held. These bindings may lack
        // some,
        // if they were never placed.
        List<ViewSet> inUse = new ArrayList<>(memory.shapes().stream()
                .filter(shape -> !shape.isAdopted())
                .map(HeldShape::viewSet)
                .toList());
        List<Binding> bound = new ArrayList<>();
        for (ShapeSet set : shapes) {
            Binding binding = all.stream()
                    .filter(earlier -> !afresh && earlier.shapes().equals(set))
                    .findFirst()
                    .orElseGet(() -> new Binding(set, catalog, source.dialect(), memory.clock(), inUse));
            bound.add(binding);
            inUse.addAll(binding.layouts());
        }
        return new Bindings(bound);
    }
}
