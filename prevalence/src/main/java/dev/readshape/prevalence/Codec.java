package dev.readshape.prevalence;

import java.io.IOException;

/** Turns a value into bytes and back. It must go on reading whatever it has written to a folder still in use. */
public interface Codec<T> {
    void write(T value, Output out) throws IOException;

    T read(Input in) throws IOException;

    static <T> Codec<T> of(Writer<T> writer, Reader<T> reader) {
        return new Codec<>() {
            @Override
            public void write(T value, Output out) throws IOException {
                writer.write(value, out);
            }

            @Override
            public T read(Input in) throws IOException {
                return reader.read(in);
            }
        };
    }

    interface Writer<T> {
        void write(T value, Output out) throws IOException;
    }

    interface Reader<T> {
        T read(Input in) throws IOException;
    }
}
