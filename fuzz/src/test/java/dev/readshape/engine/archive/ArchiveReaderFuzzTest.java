package dev.readshape.engine.archive;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.readshape.engine.Engine;
import dev.readshape.engine.follow.Binding;
import dev.readshape.engine.follow.ShapeSet;
import dev.readshape.engine.memory.Memory;
import dev.readshape.engine.memory.SignedLayout;
import dev.readshape.fuzz.Inputs;
import dev.readshape.fuzz.Sample;
import dev.readshape.model.Shape;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.work.Waits;
import dev.readshape.prevalence.Disk;
import dev.readshape.prevalence.Forged;
import dev.readshape.prevalence.Input;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Database;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** The shapes' checkpoint and journal are restored, or refused in a way that has {@link Archive} load them again. */
class ArchiveReaderFuzzTest {
    private static final ModelSpec MODEL = Sample.parse("""
            documents:
              d:
                from: sample
                fields: [name, price, {parts: {many: part, order: id desc, limit: 1, value: label}}, {kg: {sum: part.weight}}]
            """.getBytes(UTF_8));
    private static final Sample SAMPLE = new Sample(Database.Kind.POSTGRES);
    private static final Memory MEMORY = new Memory(16 << 20, Clock.systemUTC());
    private static final List<SignedLayout> WANTED = bind();

    /** The load goes into the checkpoint, and the changes into the journal. */
    static Stream<byte[]> folders() throws IOException {
        Disk disk = Disk.local(SAMPLE.dataFolder().resolve("shapes"));
        try (Engine engine = SAMPLE.serve(MODEL)) {
            SAMPLE.database().execute("UPDATE sample SET name = 'changed' WHERE id = 1; UPDATE part SET weight = 9");
            Waits.result(engine.sync());
            Await.until(
                    "the change is on disk",
                    () -> new String(Inputs.join(Forged.parts(disk)), ISO_8859_1).contains("changed"));
            List<byte[]> parts = Forged.parts(disk);
            assertThat(restore(parts)).as("shapes").isEqualTo(1);
            return Stream.of(Inputs.join(parts));
        }
    }

    @MethodSource("folders")
    @FuzzTest
    void shapes(byte[] folder) throws IOException {
        try {
            restore(Inputs.split(folder));
        } catch (ArchiveReader.UnusableException e) {
            // That is the way.
        }
        assertThat(MEMORY.groupBytes())
                .as("what is left once the shapes are dropped")
                .isZero();
    }

    private static int restore(List<byte[]> parts) throws IOException {
        ArchiveReader reader = new ArchiveReader(MEMORY, WANTED);
        try {
            reader.restore(new Input(parts.get(0)));
            for (int sequence = 1; sequence < parts.size(); sequence++) {
                reader.replay(sequence, new Input(parts.get(sequence)));
            }
            return MEMORY.shapes().size();
        } finally {
            reader.discard();
        }
    }

    /** It serves once, which also leaves a checkpoint. */
    private static List<SignedLayout> bind() {
        SAMPLE.serve(MODEL).close();
        Shape shape = SAMPLE.check(MODEL).model().shapes().get(0);
        Binding binding = new Binding(
                new ShapeSet(Map.of("only", catalog -> shape), Map.of()),
                SAMPLE.source().catalog(),
                SAMPLE.source().dialect(),
                Clock.systemUTC(),
                List.of());
        return binding.trusted(SAMPLE.source().capture(Capture.DEFAULT_INSTANCE).inspect(binding.watches()));
    }
}
