package dev.readshape.server;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import java.nio.file.Path;
import javax.net.ssl.SSLException;

/** The certificate that both ports present. */
public final class Tls {
    private final SslContext context;

    /** Both files are PEM: the certificate with its chain, and its key as unencrypted PKCS #8. */
    public Tls(Path certificate, Path key) {
        try {
            context = SslContextBuilder.forServer(certificate.toFile(), key.toFile())
                    .build();
        } catch (SSLException | IllegalArgumentException e) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "cannot set up TLS: " + e.getMessage(),
                    "give readable PEM files; `openssl pkcs8 -topk8 -nocrypt -in KEY` converts a key to the form needed",
                    e);
        }
    }

    SslHandler handler(Channel channel) {
        return context.newHandler(channel.alloc());
    }
}
