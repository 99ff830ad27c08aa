package dev.readshape.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.planner.report.Report;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where {@code --html} writes: a new or empty file, an earlier report, a pipe or a terminal. */
record ReportFile(Path path) {
    private static final Path STANDARD_OUTPUT = Path.of("/dev/stdout");
    private static final int HEAD_BYTES = 64 << 10;

    /** Throws if writing would replace anything but a report. */
    void requireReplaceable() {
        try {
            if (!Files.isRegularFile(path) || isStandardOutput()) {
                return;
            }
            try (InputStream file = Files.newInputStream(path)) {
                String head = new String(file.readNBytes(HEAD_BYTES), UTF_8);
                if (!head.isEmpty() && !Report.isHtmlPage(head)) {
                    throw new ReadshapeException(
                            ErrorCode.INVALID_ARGUMENT,
                            "--html would replace %s, which is not a report of Readshape's".formatted(path),
                            "name another file, or remove this one first");
                }
            }
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    void write(Report report) {
        requireReplaceable();
        byte[] page = report.toHtml().getBytes(UTF_8);
        try {
            if (isStandardOutput()) {
                // Opening it again would truncate a log that the shell appends to.
                System.out.writeBytes(page);
            } else {
                Files.write(path, page);
            }
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    private boolean isStandardOutput() throws IOException {
        return Files.exists(path) && Files.exists(STANDARD_OUTPUT) && Files.isSameFile(path, STANDARD_OUTPUT);
    }

    private ReadshapeException cannotWrite(IOException cause) {
        return new ReadshapeException(
                ErrorCode.INVALID_ARGUMENT,
                "cannot write " + path,
                "name a file in a folder that exists and is writable",
                cause);
    }
}
