package dev.readshape.bench.prevalence;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Date;
import org.prevayler.Prevayler;
import org.prevayler.PrevaylerFactory;
import org.prevayler.Transaction;
import org.prevayler.foundation.serialization.Serializer;

/** Prevayler 2.6. It has only a blocking call, so each command in flight takes a thread. */
record PrevaylerStore(Prevayler<Documents> prevayler) implements Store {
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Put(String key, byte[] document) implements Transaction<Documents> {
        @Override
        public void executeOn(Documents documents, Date now) {
            documents.put(key, document);
        }
    }

    /** As it comes: Java serialization, and a copy of each transaction. */
    static Store withDefaults(Path folder) throws Exception {
        return new PrevaylerStore(factory(folder).create());
    }

    /** At its fastest: a codec written for this one transaction, and no copy. */
    static Store tuned(Path folder) throws Exception {
        PrevaylerFactory<Documents> factory = factory(folder);
        factory.configureTransactionDeepCopy(false);
        factory.configureJournalSerializer("journal", new PutSerializer());
        return new PrevaylerStore(factory.create());
    }

    private static PrevaylerFactory<Documents> factory(Path folder) {
        PrevaylerFactory<Documents> factory = new PrevaylerFactory<>();
        factory.configurePrevalentSystem(new Documents());
        factory.configurePrevalenceDirectory(folder.toString());
        factory.configureJournalDiskSync(true);
        return factory;
    }

    @Override
    public void put(int command) {
        prevayler.execute(new Put(Documents.key(command), Documents.document(command)));
    }

    @Override
    public boolean reflects(int commands) {
        return prevayler.prevalentSystem().reflects(commands);
    }

    @Override
    public void close() throws IOException {
        prevayler.close();
    }

    private static final class PutSerializer implements Serializer {
        @Override
        public void writeObject(OutputStream stream, Object transaction) throws IOException {
            Put put = (Put) transaction;
            byte[] key = put.key.getBytes(StandardCharsets.UTF_8);
            stream.write(key.length);
            stream.write(key);
            stream.write(put.document);
        }

        @Override
        public Object readObject(InputStream stream) throws IOException {
            String key = new String(stream.readNBytes(stream.read()), StandardCharsets.UTF_8);
            return new Put(key, stream.readAllBytes());
        }
    }
}
