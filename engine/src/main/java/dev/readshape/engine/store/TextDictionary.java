package dev.readshape.engine.store;

import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.Key;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/**
 * Short codes for the texts that many rows repeat, such as a state or a city. It learns them from the cells that it is
 * given, and never forgets one. A code looks like a decimal with a scale that no decimal has:
 *
 * <pre>
 * | Cells.CODE_TAG | 128 + the number's high bits | its low byte |
 * </pre>
 *
 * <p>There is one writer. {@link #expand} may race with it, and then gives anything or throws.
 */
public final class TextDictionary {
    public static final int CODE_BYTES = 3;

    private static final int CODE_MARK = 0x80;
    private static final int MOST_WORDS = 4096;
    private static final int CANDIDATES = 2048;
    /** A text gets a code once it is this far ahead of the others that share its place among the candidates. */
    public static final int LEAST_LEAD = 16;

    private static final int LEAD_BITS = 8;
    private static final int LEAD_MASK = (1 << LEAD_BITS) - 1;
    /** What the heap takes for a word, beside its bytes. */
    public static final int WORD_OVERHEAD_BYTES = 32;
    /** What it takes once it has seen a text. */
    public static final int CANDIDATE_BYTES = CANDIDATES * Integer.BYTES;

    private final long seed = ThreadLocalRandom.current().nextLong();
    private final Buffer shortened = new Buffer();
    private final List<byte[]> words = new ArrayList<>();
    /** Open addressing, at most half full: a word's number plus one. */
    private char[] numbers = new char[2];
    /** Each is the high bits of a hash, above its lead. */
    private int[] candidates = {};

    private long wordBytes;

    /** Whether a code could stand for the cell, and would be shorter. */
    public static boolean suits(byte[] cells, int at) {
        return Cells.shortTextLength(cells, at) >= CODE_BYTES;
    }

    public long bytes() {
        return wordBytes + (candidates.length == 0 ? 0 : CANDIDATE_BYTES);
    }

    /** The same bytes, with codes for those cells from an offset on that have one. */
    public byte[] shorten(byte[] cells, int from) {
        shortened.clear();
        int copied = 0;
        for (int at = from, end; at < cells.length; at = end) {
            end = Cells.end(cells, at);
            int number = suits(cells, at) ? numberOf(cells, at, end) : -1;
            if (number >= 0) {
                shortened
                        .put(cells, copied, at)
                        .put(Cells.CODE_TAG)
                        .put(CODE_MARK | number >>> Byte.SIZE)
                        .put(number);
                copied = end;
            }
        }
        return copied == 0 ? cells : shortened.put(cells, copied, cells.length).toArray();
    }

    /**
     * Undoes {@link #shorten} for the bytes that end the buffer, whose cells begin at {@code from}.
     *
     * @return where the result starts, running to the buffer's new end
     */
    public int expand(Buffer buffer, int start, int from) {
        byte[] cells = buffer.array();
        int length = buffer.length();
        int copied = start;
        for (int at = words.isEmpty() ? length : from, end; at < length; at = end) {
            end = Cells.end(cells, at);
            if (end <= at || end > length) {
                throw new IllegalStateException("a cell runs past the end of its group");
            }
            if (cells[at] == Cells.CODE_TAG && cells[at + 1] < 0) {
                int number = (cells[at + 1] & (CODE_MARK - 1)) << Byte.SIZE | (cells[at + 2] & 0xFF);
                buffer.put(cells, copied, at).put(words.get(number));
                copied = end;
            }
        }
        if (copied == start) {
            return start;
        }
        buffer.put(cells, copied, length);
        return length;
    }

    public void writeTo(Output out) {
        out.writeInt(words.size());
        words.forEach(out::writeBytes);
    }

    /** Fills an empty dictionary. */
    public void readFrom(Input in) throws IOException {
        for (int count = in.readInt(); count > 0; count--) {
            if (words.size() == MOST_WORDS) {
                throw new IOException("a dictionary has too many words");
            }
            add(in.readBytes());
        }
    }

    /** Returns -1 where the cell has no code yet. */
    private int numberOf(byte[] cells, int at, int end) {
        long hash = Key.hash(cells, at, end, seed);
        for (int slot = slot(hash); numbers[slot] != 0; slot = slot(slot + 1)) {
            byte[] word = words.get(numbers[slot] - 1);
            if (Arrays.equals(word, 0, word.length, cells, at, end)) {
                return numbers[slot] - 1;
            }
        }
        return words.size() < MOST_WORDS && takesTheLead(hash) ? add(Arrays.copyOfRange(cells, at, end)) : -1;
    }

    /** A majority vote in each place, so that texts which occur once only wear each other down. */
    private boolean takesTheLead(long hash) {
        if (candidates.length == 0) {
            candidates = new int[CANDIDATES];
        }
        int place = (int) hash & (CANDIDATES - 1);
        int name = (int) (hash >>> Integer.SIZE) & ~LEAD_MASK;
        int lead = candidates[place] & LEAD_MASK;
        if (lead > 0 && (candidates[place] & ~LEAD_MASK) != name) {
            candidates[place]--;
            return false;
        }
        candidates[place] = name | (lead + 1) % LEAST_LEAD;
        return lead + 1 == LEAST_LEAD;
    }

    private int add(byte[] word) {
        words.add(word);
        wordBytes += word.length + WORD_OVERHEAD_BYTES;
        if (2 * words.size() > numbers.length) {
            numbers = new char[2 * numbers.length];
            IntStream.range(0, words.size() - 1).forEach(this::place);
        }
        place(words.size() - 1);
        return words.size() - 1;
    }

    private void place(int number) {
        byte[] word = words.get(number);
        int slot = slot(Key.hash(word, 0, word.length, seed));
        while (numbers[slot] != 0) {
            slot = slot(slot + 1);
        }
        numbers[slot] = (char) (number + 1);
    }

    private int slot(long hash) {
        return (int) hash & (numbers.length - 1);
    }
}
