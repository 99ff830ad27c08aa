package dev.readshape.testkit;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;

/** A Redis Cluster of three primaries, each with one replica. */
public final class RedisCluster implements AutoCloseable {
    private static final int NODES = 6;

    private final List<RedisServer> nodes = new ArrayList<>();

    private RedisCluster() {}

    public static RedisCluster launch() {
        RedisCluster cluster = new RedisCluster();
        ProcessBuilder create = new ProcessBuilder("redis-cli", "--cluster", "create");
        for (int i = 0; i < NODES; i++) {
            RedisServer node = RedisServer.launch(
                    "--cluster-enabled", "yes",
                    "--cluster-port", Integer.toString(Loopback.freePort()),
                    "--cluster-node-timeout", "1500",
                    "--repl-diskless-sync-delay", "0");
            cluster.nodes.add(node);
            create.command().add(Loopback.HOST + ":" + node.port());
        }
        create.command().addAll(List.of("--cluster-replicas", "1", "--cluster-yes"));
        Child.run(create).orThrow();
        cluster.awaitHealthy();
        return cluster;
    }

    /** Names every node. */
    public String url() {
        return nodes.stream().map(node -> Loopback.HOST + ":" + node.port()).collect(joining(",", "redis://", ""));
    }

    /** The running nodes that are primaries now. */
    public List<RedisServer> primaries() {
        return nodes.stream()
                .filter(node -> node.isAlive() && node.call("ROLE").startsWith("master"))
                .toList();
    }

    /** Kills a primary, waits until its replica has taken over, and brings it back as the new replica. */
    public void failOver() {
        RedisServer victim = primaries().get(0);
        victim.kill();
        Await.until("a replica takes over", () -> primaries().size() == NODES / 2);
        victim.start();
        awaitHealthy();
    }

    @Override
    public void close() {
        nodes.forEach(RedisServer::close);
    }

    private void awaitHealthy() {
        Await.until(
                "the cluster is whole",
                () -> primaries().size() == NODES / 2 && nodes.stream().allMatch(RedisCluster::isHealthy));
    }

    private static boolean isHealthy(RedisServer node) {
        return node.call("CLUSTER", "INFO").contains("cluster_state:ok")
                && !node.call("INFO", "replication").contains("master_link_status:down")
                && node.call("CLUSTER", "NODES")
                                .lines()
                                .filter(line -> line.contains("slave"))
                                .count()
                        == NODES / 2;
    }
}
