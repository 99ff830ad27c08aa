/** What the server says of itself in standard forms: Prometheus metrics and OpenAPI. */
@NullMarked
package dev.readshape.server.describe;

import org.jspecify.annotations.NullMarked;
