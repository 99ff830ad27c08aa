/** Redis or Valkey, single or Cluster, as a sink. */
@NullMarked
package dev.readshape.sinks.redis;

import org.jspecify.annotations.NullMarked;
