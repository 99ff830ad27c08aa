package dev.readshape.prevalence;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Hands a definition's decoders any bytes, as if their checksums had been right. */
public final class Forged {
    private Forged() {}

    /** The first part is a checkpoint, and the others are records of the journal. */
    public static <S> S recover(Definition<S> definition, List<byte[]> parts) throws IOException {
        Input checkpoint = new Input(parts.get(0));
        FileLayout.PREVALENCE.expect(checkpoint);
        S state = definition.readState(checkpoint);
        for (int sequence = 1; sequence < parts.size(); sequence++) {
            Input record = new Input(parts.get(sequence));
            FileLayout.PREVALENCE.expect(record);
            definition.replay(state, sequence, record);
        }
        return state;
    }

    /** The content of a folder's checkpoint, followed by its records. The folder may be in use. */
    public static List<byte[]> parts(Disk disk) throws IOException {
        List<byte[]> parts = new ArrayList<>();
        History.recover(disk, new Ledger.Recovery() {
            @Override
            public void restore(Input checkpoint) throws IOException {
                parts.add(checkpoint.readAllBytes());
            }

            @Override
            public void replay(long sequence, Input record) throws IOException {
                parts.add(record.readAllBytes());
            }
        });
        return parts;
    }
}
