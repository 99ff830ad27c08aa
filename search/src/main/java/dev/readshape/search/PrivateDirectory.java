package dev.readshape.search;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.store.MMapDirectory;
import org.apache.lucene.store.NoLockFactory;

/** A folder of index files that only their owner can read. The engine's lock on the data folder guards it. */
final class PrivateDirectory extends MMapDirectory {
    PrivateDirectory(Path path) throws IOException {
        super(
                Files.createDirectories(
                        path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"))),
                NoLockFactory.INSTANCE);
    }

    @Override
    public IndexOutput createOutput(String name, IOContext context) throws IOException {
        return restricted(super.createOutput(name, context));
    }

    @Override
    public IndexOutput createTempOutput(String prefix, String suffix, IOContext context) throws IOException {
        return restricted(super.createTempOutput(prefix, suffix, context));
    }

    private IndexOutput restricted(IndexOutput output) throws IOException {
        Files.setPosixFilePermissions(
                directory.resolve(output.getName()), PosixFilePermissions.fromString("rw-------"));
        return output;
    }
}
