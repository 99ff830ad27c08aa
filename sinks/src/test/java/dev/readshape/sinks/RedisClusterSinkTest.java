package dev.readshape.sinks;

import dev.readshape.testkit.RedisCluster;

class RedisClusterSinkTest extends SinkContract<RedisStore> {
    @Override
    RedisStore launch() {
        return RedisStore.of(RedisCluster.launch());
    }
}
