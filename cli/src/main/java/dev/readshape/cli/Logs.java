package dev.readshape.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.temporal.ChronoUnit;
import java.util.logging.ConsoleHandler;
import java.util.logging.Formatter;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Plain logs: a line for each event. The libraries are silent, since their failures reach Readshape's own messages. */
final class Logs {
    /** Held, because the log manager forgets a logger that nothing refers to. */
    private static final Logger OWN = Logger.getLogger("dev.readshape");

    private Logs() {}

    static void toStandardError() {
        LogManager.getLogManager().reset();
        Logger.getLogger("").setLevel(Level.OFF);
        ConsoleHandler handler = new ConsoleHandler();
        handler.setFormatter(new Formatter() {
            @Override
            public String format(LogRecord record) {
                StringWriter line = new StringWriter()
                        .append(record.getInstant().truncatedTo(ChronoUnit.SECONDS) + " " + record.getLevel() + " ")
                        .append(String.valueOf(record.getMessage()).replace('\n', ' '))
                        .append('\n');
                if (record.getThrown() != null) {
                    record.getThrown().printStackTrace(new PrintWriter(line));
                }
                return line.toString();
            }
        });
        OWN.setLevel(Level.INFO);
        OWN.addHandler(handler);
    }
}
