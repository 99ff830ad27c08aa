/** Redis, MongoDB, Kafka and PostgreSQL as sinks. */
module dev.readshape.sinks {
    requires dev.readshape.engine;
    requires dev.readshape.postgres;
    requires kafka.clients;
    requires org.mongodb.bson;
    requires org.mongodb.driver.core;
    requires org.mongodb.driver.sync.client;
    requires redis.clients.jedis;

    uses dev.readshape.sinks.delivery.Sink.Provider;

    provides dev.readshape.engine.Feature.Provider with
            dev.readshape.sinks.delivery.Sinks.Provider;
    provides dev.readshape.sinks.delivery.Sink.Provider with
            dev.readshape.sinks.redis.RedisProvider,
            dev.readshape.sinks.postgres.PostgresSinkProvider,
            dev.readshape.sinks.kafka.KafkaProvider,
            dev.readshape.sinks.mongodb.MongoProvider;
}
