package dev.readshape.prevalence;

import java.io.IOException;
import java.nio.file.Path;

/** The folder is already open, in this process or another. */
public final class FolderLockedException extends IOException {
    public FolderLockedException(Path folder) {
        super(folder + " is already in use. Stop the process that has it open, or choose another folder.");
    }
}
