package dev.readshape.proxy.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.readshape.postgres.MessageOutput;
import dev.readshape.proxy.wire.Message;
import dev.readshape.proxy.wire.Messages;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.AttributeKey;
import java.nio.ByteBuffer;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;

/** Relays a login, which the source alone judges. */
final class Login implements ConnectionPair.Stage {
    /** It closes a connection whose login takes too long. */
    static final AttributeKey<Future<?>> TIMER = AttributeKey.valueOf(Login.class, "timer");

    private static final int ACCEPTED = 0;
    private static final int SASL = 10;

    private final ConnectionPair pair;
    private final LoginParts parts;
    private final boolean isOrdinary;
    private final List<Message> settings = new ArrayList<>();
    private boolean wasChallenged;
    private boolean isAccepted;
    private @Nullable ScramLogin scram;

    /** Whether the source is waiting for a response. Anything else that the client sends stays until it is in. */
    private boolean awaitsClient;

    Login(ConnectionPair pair, LoginParts parts, byte[] startup) {
        this.pair = pair;
        this.parts = parts;
        isOrdinary = !new String(startup, ISO_8859_1).contains("\0replication\0");
    }

    @Override
    public void advance() {
        while (!pair.source.isEmpty() && !pair.isClosed()) {
            Message reply = pair.source.next();
            if (reply.type() == 'R') {
                authenticate(reply);
                continue;
            }
            pair.client.send(reply.bytes());
            if (reply.type() == 'S') {
                settings.add(reply);
            } else if (reply.type() == 'Z' && isAccepted) {
                pair.client.channel.attr(TIMER).get().cancel(false);
                pair.enter(new ProxySession(pair, parts.sessions(), settings, isOrdinary));
                return;
            }
        }
        if (awaitsClient && !pair.client.isEmpty() && !pair.isClosed()) {
            awaitsClient = false;
            answer(pair.client.next());
        }
    }

    @Override
    public boolean isIdle() {
        return true;
    }

    private void answer(Message response) {
        if (scram == null) {
            pair.source.send(response.bytes()); // It refuses whatever is not a response.
        } else if (response.type() == 'p' && response.isWhole()) {
            scram.begin(response);
        } else {
            pair.refuse("08P01", "expected password response", "Send a password, or close the connection.");
        }
    }

    private void authenticate(Message request) {
        ByteBuffer body = request.body();
        int code = body.getInt();
        if (code == ACCEPTED) {
            accept(request);
        } else if (scram != null) {
            scram.take(code, body);
        } else {
            wasChallenged = true;
            awaitsClient = code != ScramLogin.SASL_FINAL;
            pair.client.send(code == SASL ? offer(request, body) : request.bytes());
        }
    }

    private void accept(Message accepted) {
        if (!wasChallenged && parts.admission().needsPassword(pair.client.channel)) {
            pair.refuse(
                    "28000",
                    "the source asked for no password, and the proxy needs one from beyond its own machine",
                    "In pg_hba.conf, use scram-sha-256 for the proxy's address.");
        } else if (scram != null && !scram.isVerified()) {
            pair.refuse(
                    "28000", "the source did not prove that it knows the password", "Check the address of the source.");
        } else {
            isAccepted = true;
            awaitsClient = false; // The last step of GSSAPI takes no response.
            pair.client.send(accepted.bytes());
        }
    }

    /** Channel binding ties SCRAM to the certificate that the client sees, so it can be relayed only if that is the source's. */
    private byte[] offer(Message request, ByteBuffer body) {
        List<String> mechanisms = new ArrayList<>();
        for (String name = Message.string(body); !name.isEmpty(); name = Message.string(body)) {
            mechanisms.add(name);
        }
        SslHandler clientTls = pair.client.channel.pipeline().get(SslHandler.class);
        X509Certificate ofSource = sourceCertificate();
        if (ofSource == null
                || !mechanisms.contains(ScramLogin.WITH_BINDING)
                || (clientTls != null
                        && ofSource.equals(clientTls.engine().getSession().getLocalCertificates()[0]))) {
            return request.bytes();
        }
        if (clientTls != null) {
            scram = new ScramLogin(pair, parts.tasks(), mechanisms, ofSource);
            return ScramLogin.PASSWORD_REQUEST;
        }
        mechanisms.remove(ScramLogin.WITH_BINDING);
        return Messages.of(
                'R',
                out -> MessageOutput.putInt(SASL, out)
                        .put(String.join("\0", mechanisms))
                        .put(0)
                        .put(0));
    }

    private @Nullable X509Certificate sourceCertificate() {
        SslHandler tls = pair.source.channel.pipeline().get(SslHandler.class);
        try {
            return tls == null
                    ? null
                    : (X509Certificate) tls.engine().getSession().getPeerCertificates()[0];
        } catch (SSLPeerUnverifiedException e) {
            return null;
        }
    }
}
