package dev.readshape.server.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.server.ReadBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Cuts one connection's input into commands: arrays of bulk strings, or lines as they are typed into telnet. */
final class CommandReader {
    /** Before a client has given the token, it can make the server hold very little. */
    private static final int MOST_STRANGER_BYTES = 16 << 10;

    private static final int MOST_BYTES = 4 << 20;
    private static final int MOST_LINE_BYTES = 16 << 10;
    private static final int MOST_LENGTH_DIGITS = 9;
    /** What the heap takes for a word, beside its text. */
    private static final int WORD_BYTES = 48;

    private static final int INCOMPLETE = -1;
    private static final Pattern PLAIN_LINE = Pattern.compile("[^\\x00-\\x08\\x0A-\\x1F]*\r?\n");
    private static final Pattern HTTP = Pattern.compile("(?i)^\\s*(POST\\s|Host:)|\\sHTTP/\\d");
    private static final Pattern WORD = Pattern.compile("([\"'])(.*?)\\1|\\S+");

    /** A command and its arguments, with about how much memory they take. */
    record Words(List<String> list, long bytes) {}

    private List<String> words = List.of();
    private int missingWords;
    private int wordBytes = INCOMPLETE;
    private long commandBytes;

    /** The next command, if all of it has arrived. */
    @Nullable
    Words read(ReadBuffer input, boolean authenticated) {
        long mostBytes = authenticated ? MOST_BYTES : MOST_STRANGER_BYTES;
        while (missingWords == 0) {
            if (input.length() == 0) {
                return null;
            }
            if (input.bytes()[input.start()] != '*') {
                String line = input.readLine(MOST_LINE_BYTES, CommandReader::tooLarge);
                if (line == null) {
                    return null;
                }
                List<String> typed = split(line);
                if (!typed.isEmpty()) {
                    return new Words(typed, line.length() + (long) typed.size() * WORD_BYTES);
                }
            } else if (!beginArray(input, mostBytes)) {
                return null;
            }
        }
        while (missingWords > 0) {
            if (!readWord(input, mostBytes)) {
                return null;
            }
        }
        Words command = new Words(words, commandBytes);
        words = List.of();
        commandBytes = 0;
        return command;
    }

    boolean isBetweenCommands() {
        return missingWords == 0;
    }

    long retainedBytes() {
        return commandBytes;
    }

    private boolean beginArray(ReadBuffer input, long mostBytes) {
        int count = readLength(input, '*');
        if (count == INCOMPLETE) {
            return false;
        }
        if ((long) count * WORD_BYTES > mostBytes) {
            throw tooLarge();
        }
        missingWords = count;
        words = new ArrayList<>(Math.min(count, 8));
        return true;
    }

    private boolean readWord(ReadBuffer input, long mostBytes) {
        if (wordBytes == INCOMPLETE) {
            wordBytes = readLength(input, '$');
        }
        if (commandBytes + wordBytes + WORD_BYTES > mostBytes) {
            throw tooLarge();
        }
        if (wordBytes == INCOMPLETE || input.length() < wordBytes + 2) {
            return false;
        }
        expectLineEnd(input, input.start() + wordBytes);
        words.add(new String(input.bytes(), input.start(), wordBytes, UTF_8));
        input.consume(wordBytes + 2);
        commandBytes += wordBytes + WORD_BYTES;
        wordBytes = INCOMPLETE;
        missingWords--;
        return true;
    }

    private static int readLength(ReadBuffer input, char marker) {
        byte[] bytes = input.bytes();
        int first = input.start() + 1;
        if (input.length() > 0 && bytes[first - 1] != marker) {
            throw malformed("expected '" + marker + "'");
        }
        int length = 0;
        int at = first;
        for (; at < input.end() && bytes[at] >= '0' && bytes[at] <= '9'; at++) {
            if (at - first == MOST_LENGTH_DIGITS) {
                throw tooLarge();
            }
            length = length * 10 + (bytes[at] - '0');
        }
        if (at + 2 > input.end()) {
            return INCOMPLETE;
        }
        if (at == first) {
            throw malformed("a length is not a number");
        }
        expectLineEnd(input, at);
        input.consume(at + 2 - input.start());
        return length;
    }

    private static void expectLineEnd(ReadBuffer input, int at) {
        if (input.bytes()[at] != '\r' || input.bytes()[at + 1] != '\n') {
            throw malformed("expected CRLF");
        }
    }

    /** A web page can make a browser send HTTP or TLS here, with commands further on. Its first line gives it away. */
    private static List<String> split(String line) {
        if (HTTP.matcher(line).find() || !PLAIN_LINE.matcher(line).matches()) {
            throw malformed("this port speaks the Redis protocol, and that is HTTP, TLS or something else");
        }
        return WORD.matcher(new String(line.getBytes(ISO_8859_1), UTF_8))
                .results()
                .map(word -> word.group(1) == null ? word.group() : word.group(2))
                .toList();
    }

    private static ReadshapeException malformed(String reason) {
        return new ReadshapeException(ErrorCode.INVALID_ARGUMENT, "Protocol error: " + reason, "use a Redis client");
    }

    private static ReadshapeException tooLarge() {
        return new ReadshapeException(
                ErrorCode.TOO_LARGE,
                "Protocol error: a command may take 4 MiB, or 16 KiB when it is inline or comes before AUTH",
                "split it");
    }
}
