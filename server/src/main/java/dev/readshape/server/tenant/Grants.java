package dev.readshape.server.tenant;

import static java.util.stream.Collectors.toSet;

import dev.readshape.engine.Engine;
import dev.readshape.model.ReadAccess;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.spec.ShapeKind;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives out the {@link Grant}s for an engine's shapes, by the model that it serves now. Any thread. */
public final class Grants {
    private record Name(ShapeKind kind, String name) {}

    /** The shapes of a model that have {@code access}. */
    private record OpenShapes(ModelSpec model, Set<Name> names) {
        static OpenShapes of(ModelSpec model) {
            Stream<Name> shapes = model.shapes().stream()
                    .filter(spec -> spec.access() != null)
                    .map(spec -> new Name(spec.kind(), spec.name().value()));
            Stream<Name> queries = model.queries().stream()
                    .filter(spec -> spec.access() != null)
                    .map(spec -> new Name(ShapeKind.QUERY, spec.name().value()));
            return new OpenShapes(model, Stream.concat(shapes, queries).collect(toSet()));
        }
    }

    private final Engine engine;
    private volatile OpenShapes open;

    public Grants(Engine engine) {
        this.engine = engine;
        open = OpenShapes.of(engine.model());
    }

    /** Throws unless the reader may read some of the shape. The tenant is null for one that may read everything. */
    public Grant of(@Nullable Tenant tenant, ShapeKind kind, String name) {
        if (tenant == null) {
            return Grant.ALL;
        }
        ReadAccess access = access(tenant, kind, name);
        return Grant.of(tenant, access, () -> {
            if (!access(tenant, kind, name).equals(access)) {
                throw new ReadshapeException(
                        ErrorCode.OVERLOADED, "the model has changed during this read", "try again");
            }
        });
    }

    /** The model is asked first, so that no error tells of a shape that is closed. */
    private ReadAccess access(Tenant tenant, ShapeKind kind, String name) {
        tenant.requireUnexpired();
        ReadAccess access = !isOpen(kind, name)
                ? null
                : switch (kind) {
                    case DOCUMENT -> engine.documents(name).shape().access();
                    case LIST -> engine.list(name).shape().access();
                    case QUERY -> engine.query(name).query().access();
                };
        if (access == null) {
            throw Tenant.forbidden();
        }
        return access;
    }

    @SuppressWarnings("ReferenceEquality") // The model is the same object until a reload.
    private boolean isOpen(ShapeKind kind, String name) {
        ModelSpec model = engine.model();
        OpenShapes known = open;
        if (known.model() != model) {
            known = OpenShapes.of(model);
            open = known;
        }
        return known.names().contains(new Name(kind, name));
    }
}
