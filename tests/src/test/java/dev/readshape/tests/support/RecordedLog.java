package dev.readshape.tests.support;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** What Readshape logs in this process while it is open. It takes the place of the console. */
public final class RecordedLog extends Handler {
    /** Held, because the log manager forgets a logger that nothing refers to. */
    private static final Logger OWN = Logger.getLogger("dev.readshape");

    private static final Logger POOL = Logger.getLogger("com.zaxxer.hikari");

    private final List<String> lines = new CopyOnWriteArrayList<>();

    public RecordedLog() {
        POOL.setLevel(Level.OFF);
        OWN.setUseParentHandlers(false);
        OWN.addHandler(this);
    }

    /** Each starts with its level. */
    public List<String> lines() {
        return List.copyOf(lines);
    }

    @Override
    public void publish(LogRecord entry) {
        StringWriter line = new StringWriter().append(entry.getLevel() + " " + entry.getMessage());
        if (entry.getThrown() != null) {
            entry.getThrown().printStackTrace(new PrintWriter(line.append('\n')));
        }
        lines.add(line.toString());
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        OWN.removeHandler(this);
    }
}
