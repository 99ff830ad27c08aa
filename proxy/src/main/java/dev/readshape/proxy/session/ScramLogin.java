package dev.readshape.proxy.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.ongres.scram.client.ScramClient;
import com.ongres.scram.common.StringPreparation;
import com.ongres.scram.common.exception.ScramException;
import com.ongres.scram.common.util.TlsServerEndpoint;
import dev.readshape.plan.work.Tasks;
import dev.readshape.proxy.wire.Message;
import dev.readshape.proxy.wire.Messages;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Logs in to the source with the password that a client has given inside TLS. It keeps nothing of it afterwards. */
final class ScramLogin {
    static final String WITH_BINDING = "SCRAM-SHA-256-PLUS";
    static final byte[] PASSWORD_REQUEST = Messages.of('R', out -> Messages.putInt(3, out));
    static final int SASL_FINAL = 12;

    private static final int SASL_CONTINUE = 11;

    private final ConnectionPair pair;
    private final Tasks tasks;
    private final List<String> mechanisms;
    private final X509Certificate certificate;
    private @Nullable ScramClient client;
    private boolean isVerified;

    ScramLogin(ConnectionPair pair, Tasks tasks, List<String> mechanisms, X509Certificate certificate) {
        this.pair = pair;
        this.tasks = tasks;
        this.mechanisms = mechanisms;
        this.certificate = certificate;
    }

    /** Whether the source has shown that it knows the password too. */
    boolean isVerified() {
        return isVerified;
    }

    void begin(Message password) {
        try {
            ScramClient made = ScramClient.builder()
                    .advertisedMechanisms(mechanisms)
                    .username("*") // The source goes by the start-up message.
                    .password(new String(Message.string(password.body()).getBytes(ISO_8859_1), UTF_8).toCharArray())
                    .stringPreparation(StringPreparation.POSTGRESQL_PREPARATION)
                    .channelBinding(
                            TlsServerEndpoint.TLS_SERVER_END_POINT,
                            TlsServerEndpoint.getChannelBindingHash(certificate))
                    .build();
            client = made;
            byte[] first = made.clientFirstMessage().toString().getBytes(UTF_8);
            pair.source.send(Messages.of(
                    'p',
                    out -> Messages.putInt(
                                    first.length,
                                    out.put(made.getScramMechanism().getName()).put(0))
                            .put(first)));
        } catch (GeneralSecurityException | IllegalArgumentException | BufferUnderflowException e) {
            fail();
        }
    }

    /** Takes one of the source's later requests. */
    void take(int code, ByteBuffer body) {
        ScramClient begun = client;
        String text = UTF_8.decode(body).toString();
        try {
            if (begun != null && code == SASL_CONTINUE) {
                begun.serverFirstMessage(text);
                // Deriving the key takes milliseconds.
                var unused = tasks.submit(() -> begun.clientFinalMessage().toString())
                        .whenCompleteAsync(
                                (last, failure) -> pair.run(
                                        failure == null
                                                ? () -> pair.source.send(Messages.of('p', out -> out.put(last)))
                                                : this::fail),
                                pair.loop());
            } else if (begun != null && code == SASL_FINAL) {
                begun.serverFinalMessage(text);
                isVerified = true;
            } else {
                fail();
            }
        } catch (ScramException e) {
            fail();
        }
    }

    private void fail() {
        pair.refuse("28P01", "password authentication failed", "Check the password.");
    }
}
