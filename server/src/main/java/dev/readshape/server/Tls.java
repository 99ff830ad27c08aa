package dev.readshape.server;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import io.netty.channel.Channel;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.nio.file.Path;
import javax.net.ssl.SSLException;

/** The certificate that every port presents. */
public final class Tls {
    private final SslContext context;

    /** Both files are PEM: the certificate with its chain, and its key as unencrypted PKCS #8. */
    public Tls(Path certificate, Path key) {
        try {
            context = SslContextBuilder.forServer(certificate.toFile(), key.toFile())
                    .build();
            if (!canShakeHands()) {
                throw new ReadshapeException(
                        ErrorCode.INVALID_ARGUMENT,
                        "%s is not the key of %s".formatted(key, certificate),
                        "give the key that it was issued for, and put the server's own certificate first in the file");
            }
        } catch (SSLException | IllegalArgumentException e) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "cannot set up TLS: " + e.getMessage(),
                    "give readable PEM files; `openssl pkcs8 -topk8 -nocrypt -in KEY` converts a key to the form needed",
                    e);
        }
    }

    public SslHandler handler(Channel channel) {
        return context.newHandler(channel.alloc());
    }

    /** The JDK takes a key that does not fit, and then fails every client. So one handshake is tried in memory. */
    private boolean canShakeHands() throws SSLException {
        EmbeddedChannel server = new EmbeddedChannel();
        server.pipeline().addLast(handler(server));
        SslHandler clientSide = SslContextBuilder.forClient()
                .trustManager(InsecureTrustManagerFactory.INSTANCE)
                .build()
                .newHandler(server.alloc());
        EmbeddedChannel client = new EmbeddedChannel(clientSide);
        try {
            while (!client.outboundMessages().isEmpty()) {
                server.writeInbound(client.<Object>readOutbound());
                while (!server.outboundMessages().isEmpty()) {
                    client.writeInbound(server.<Object>readOutbound());
                }
            }
        } catch (DecoderException e) {
            return false;
        }
        return clientSide.handshakeFuture().isSuccess();
    }
}
