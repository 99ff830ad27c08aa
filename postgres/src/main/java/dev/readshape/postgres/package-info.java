/** PostgreSQL 14 and later as a source, followed through logical replication. */
@NullMarked
package dev.readshape.postgres;

import org.jspecify.annotations.NullMarked;
