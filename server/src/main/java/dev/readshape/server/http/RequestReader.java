package dev.readshape.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.server.ReadBuffer;
import io.netty.handler.codec.http.HttpMethod;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one connection's input into requests. It refuses whatever a proxy in front could read another way: bare line
 * feeds, folded lines, space before a colon, two lengths, and a length beside a transfer coding.
 */
final class RequestReader {
    static final int MOST_BODY_BYTES = 4 << 20;

    private static final int MOST_HEAD_BYTES = 32 << 10;
    private static final int MOST_HEAD_LINES = 200;
    private static final byte[] NO_BODY = new byte[0];
    private static final byte[] CONTINUE = "HTTP/1.1 100 Continue\r\n\r\n".getBytes(US_ASCII);

    private static final Pattern ABSOLUTE_TARGET =
            Pattern.compile("(?i)([^ \r]+ )https?://([^/?#@\\s]+)(?:/|(?=[? ]))");
    private static final Pattern HOST_FIELD = Pattern.compile("(?i)(?<=\n)Host:[^\n]*\n");

    private int scannedBytes;
    private int scannedLines;
    private @Nullable Request bodiless;
    private @Nullable ChunkedBody chunks;
    private int bodyBytes;

    /** The next request, if all of it has arrived. A client that waits for leave to send its body is given it. */
    @Nullable
    Request read(ReadBuffer input, Buffer output) {
        Request request = bodiless;
        if (request == null) {
            String head = readHead(input);
            if (head == null) {
                return null;
            }
            request = parse(inOriginForm(head));
            if (!expectBody(request)) {
                return request;
            }
            bodiless = request;
            if (!request.isHttp10() && request.headers().lists("Expect", "100-continue")) {
                output.put(CONTINUE);
            }
        }
        byte[] body = chunks == null ? readBody(input) : chunks.read(input);
        if (body == null) {
            return null;
        }
        bodiless = null;
        chunks = null;
        return request.withBody(body);
    }

    long retainedBytes() {
        return bodiless == null ? 0 : bodiless.bytes() + (chunks == null ? 0 : chunks.retainedBytes());
    }

    static ReadshapeException malformed(String reason) {
        return new ReadshapeException(
                ErrorCode.INVALID_ARGUMENT,
                "the request is not valid HTTP/1.1: " + reason,
                "percent-encode the URL, and use https only where the server has a certificate");
    }

    static ReadshapeException bodyTooLarge() {
        return new ReadshapeException(
                ErrorCode.TOO_LARGE, "the body takes more than 4 MiB", "split it into several requests");
    }

    /** The head without the empty line that ends it, with a character for each byte. */
    private @Nullable String readHead(ReadBuffer input) {
        byte[] bytes = input.bytes();
        int start = input.start();
        int end = Math.min(input.end(), start + MOST_HEAD_BYTES);
        int at = start + scannedBytes;
        while (at < end) {
            int next = bytes[at] & 0xFF;
            if (next >= ' ' || next == '\t') {
                at++;
                continue;
            }
            if (next == '\r' && at + 1 == end) {
                break;
            }
            if (next != '\r' || bytes[at + 1] != '\n') {
                throw malformed("it holds a control character, or a line that does not end in CRLF");
            }
            if (at == start) {
                input.consume(2);
                start += 2;
            } else if (bytes[at - 1] == '\n') {
                input.consume(at + 2 - start);
                scannedBytes = 0;
                scannedLines = 0;
                return new String(bytes, start, at - start, ISO_8859_1);
            }
            if (++scannedLines > MOST_HEAD_LINES) {
                break;
            }
            at += 2;
        }
        scannedBytes = at - start;
        if (end < input.end() || end - start == MOST_HEAD_BYTES || scannedLines > MOST_HEAD_LINES) {
            throw new ReadshapeException(
                    ErrorCode.TOO_LARGE,
                    "the URL and the headers take more than 32 KiB or 200 lines",
                    "send long keys in a POST body");
        }
        return null;
    }

    /** A target in absolute form names the host, in place of any field that does. */
    private static String inOriginForm(String head) {
        if (head.startsWith("/", head.indexOf(' ') + 1)) {
            return head;
        }
        Matcher target = ABSOLUTE_TARGET.matcher(head);
        return target.lookingAt()
                ? "%s/%sHost: %s\r\n"
                        .formatted(
                                target.group(1),
                                HOST_FIELD.matcher(head.substring(target.end())).replaceAll(""),
                                target.group(2))
                : head;
    }

    private static Request parse(String head) {
        int lineEnd = head.indexOf('\r');
        int targetStart = head.indexOf(' ') + 1;
        int targetEnd = lineEnd - " HTTP/1.1".length();
        boolean http10 = head.startsWith(" HTTP/1.0", targetEnd);
        if (targetStart < 2
                || !(http10 || head.startsWith(" HTTP/1.1", targetEnd))
                || head.indexOf(' ', targetStart) != targetEnd
                || head.charAt(targetStart) != '/') {
            throw malformed("its first line is not a method, a path and a version");
        }
        return new Request(
                head.startsWith("GET ") ? HttpMethod.GET : method(head.substring(0, targetStart - 1)),
                head.substring(targetStart, targetEnd),
                http10,
                new Headers(head, lineEnd + 2),
                NO_BODY,
                head.length());
    }

    private static HttpMethod method(String name) {
        if (!name.chars().allMatch(c -> Headers.isNameCharacter((char) c))) {
            throw malformed("its method is not a word");
        }
        return HttpMethod.valueOf(name);
    }

    private boolean expectBody(Request request) {
        String length = request.headers().get("Content-Length");
        String coding = request.headers().get("Transfer-Encoding");
        if (coding != null) {
            if (length != null || request.isHttp10() || !coding.equalsIgnoreCase("chunked")) {
                throw malformed("a body takes either Content-Length or `Transfer-Encoding: chunked`");
            }
            chunks = new ChunkedBody();
            return true;
        }
        if (length == null) {
            return false;
        }
        if (!Request.isWholeNumber(length)) {
            throw malformed("Content-Length is not one number");
        }
        if (Long.parseLong(length) > MOST_BODY_BYTES) {
            throw bodyTooLarge();
        }
        bodyBytes = Integer.parseInt(length);
        return bodyBytes > 0;
    }

    private byte @Nullable [] readBody(ReadBuffer input) {
        if (input.length() < bodyBytes) {
            return null;
        }
        input.consume(bodyBytes);
        return Arrays.copyOfRange(input.bytes(), input.start() - bodyBytes, input.start());
    }
}
