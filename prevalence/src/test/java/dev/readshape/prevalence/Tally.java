package dev.readshape.prevalence;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** A state for tests: a list of notes, each with its time. */
final class Tally {
    static final Definition<List<String>> DEFINITION = Definition.<List<String>>of(
                    ArrayList::new, Codec.of((notes, out) -> notes.forEach(out::writeString), Tally::read))
            .withCommand(
                    1, Note.class, Codec.of((note, out) -> out.writeString(note.text), in -> new Note(in.readString())))
            .withCommand(2, Stamp.class, Codec.of((stamp, out) -> {}, in -> new Stamp()))
            .withCommand(3, Botch.class, Codec.of((botch, out) -> {}, in -> new Botch()));

    private Tally() {}

    /** Refuses a note that is already there. */
    record Note(String text) implements Command<List<String>, Integer> {
        @Override
        public void validate(List<String> notes, Instant now) {
            if (notes.contains(text)) {
                throw new IllegalArgumentException("already noted");
            }
        }

        @Override
        public Integer apply(List<String> notes, Instant now) {
            notes.add(text);
            return notes.size();
        }
    }

    record Stamp() implements Command<List<String>, Boolean> {
        @Override
        public Boolean apply(List<String> notes, Instant now) {
            return notes.add(now.toString());
        }
    }

    /** Wrecks the state, then throws. */
    record Botch() implements Command<List<String>, Void> {
        @Override
        public Void apply(List<String> notes, Instant now) {
            notes.clear();
            notes.add("wrecked");
            throw new ArithmeticException("botched");
        }
    }

    private static List<String> read(Input in) throws IOException {
        Lines lines = new Lines();
        lines.restore(in);
        return lines.all;
    }
}
