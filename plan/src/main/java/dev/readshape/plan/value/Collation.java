package dev.readshape.plan.value;

/** How a type compares text. */
public enum Collation {
    /** By UTF-8 bytes. Also stands for types that hold no text. */
    BINARY,
    /** By bytes, with ASCII letters in lower case. */
    ASCII_CASELESS,
    /** By bytes, without trailing spaces. */
    TRIMMED,
    /** Equal when the bytes are, but only the database knows the order. */
    LINGUISTIC,
    /** Only the database knows what is equal. */
    OPAQUE
}
