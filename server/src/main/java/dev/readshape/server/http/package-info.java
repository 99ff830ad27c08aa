/** HTTP/1.1 on Netty: connections, requests and responses, with no knowledge of shapes. */
@NullMarked
package dev.readshape.server.http;

import org.jspecify.annotations.NullMarked;
