package dev.readshape.server.http;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.server.ReadBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A request body that arrives in chunks. Extensions and trailers are passed over. */
final class ChunkedBody {
    private static final int MOST_LINE_BYTES = 1024;
    private static final Pattern SIZE_LINE = Pattern.compile("(\\p{XDigit}{1,15})(;[^\\p{Cntrl}]*)?\r\n");
    private static final Pattern TRAILER_LINE = Pattern.compile("[\\w-]+:[^\r\n\\x00]*\r\n");

    private enum Part {
        SIZE,
        DATA,
        END_OF_DATA,
        TRAILER
    }

    private final Buffer body = new Buffer();
    private Part expected = Part.SIZE;
    private int missingBytes;

    /** The body, once all of it has arrived. */
    byte @Nullable [] read(ReadBuffer input) {
        while (input.length() > 0) {
            if (expected == Part.DATA) {
                readData(input);
                continue;
            }
            String line = input.readLine(MOST_LINE_BYTES, ChunkedBody::malformed);
            if (line == null) {
                return null;
            }
            boolean empty = line.equals("\r\n");
            if (expected == Part.SIZE) {
                readSize(line);
            } else if (expected == Part.END_OF_DATA && empty) {
                expected = Part.SIZE;
            } else if (expected == Part.TRAILER && empty) {
                return body.toArray();
            } else if (expected != Part.TRAILER || !TRAILER_LINE.matcher(line).matches()) {
                throw malformed();
            }
        }
        return null;
    }

    long retainedBytes() {
        return body.array().length;
    }

    private void readSize(String line) {
        Matcher size = SIZE_LINE.matcher(line);
        if (!size.matches()) {
            throw malformed();
        }
        long bytes = Long.parseLong(size.group(1), 16);
        if (body.length() + bytes > RequestReader.MOST_BODY_BYTES) {
            throw RequestReader.bodyTooLarge();
        }
        missingBytes = (int) bytes;
        expected = bytes == 0 ? Part.TRAILER : Part.DATA;
    }

    private void readData(ReadBuffer input) {
        int count = Math.min(missingBytes, input.length());
        body.put(input.bytes(), input.start(), input.start() + count);
        input.consume(count);
        missingBytes -= count;
        expected = missingBytes == 0 ? Part.END_OF_DATA : Part.DATA;
    }

    private static ReadshapeException malformed() {
        return RequestReader.malformed("its body is not in well-formed chunks");
    }
}
