package dev.readshape.sinks.redis;

import redis.clients.jedis.args.Rawable;

/** A command's argument that Jedis sends as it is. It would copy a plain array first. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record UncopiedBytes(byte[] bytes) implements Rawable {
    @Override
    public byte[] getRaw() {
        return bytes;
    }
}
