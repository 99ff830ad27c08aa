package dev.readshape.prevalence;

import java.io.IOException;

/** The first byte of a record or a checkpoint, which keeps one kind of owner from opening the other's folder. */
enum FileLayout {
    PREVALENCE('S'),
    PARTITIONS('P');

    private final char mark;

    FileLayout(char mark) {
        this.mark = mark;
    }

    void write(Output out) {
        out.write(mark);
    }

    void expect(Input in) throws IOException {
        if (in.read() != mark) {
            throw new IOException("The folder holds another kind of state. Open it with the class that wrote it.");
        }
    }
}
