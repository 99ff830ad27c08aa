package dev.readshape.tests.faults;

import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.ChangeStream;
import dev.readshape.plan.source.Source;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A real source, whose calls and those of its capture and streams can be made to hang or to throw. */
final class FaultySource {
    final Source source;
    private final Map<String, Runnable> faults = new ConcurrentHashMap<>();

    FaultySource(Source real) {
        source = wrap(Source.class, real);
    }

    /** Runs the fault each time that a method of this name is about to return. */
    void after(String method, Runnable fault) {
        faults.put(method, fault);
    }

    void mend() {
        faults.clear();
    }

    private <T> T wrap(Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, given) -> {
            Object result;
            try {
                result = method.invoke(real, given);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
            faults.getOrDefault(method.getName(), () -> {}).run();
            if (result instanceof Capture capture) {
                return wrap(Capture.class, capture);
            }
            return result instanceof ChangeStream stream ? wrap(ChangeStream.class, stream) : result;
        }));
    }
}
