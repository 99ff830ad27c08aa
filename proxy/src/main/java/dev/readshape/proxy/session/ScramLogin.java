package dev.readshape.proxy.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.ongres.scram.client.ScramClient;
import com.ongres.scram.common.ScramFunctions;
import com.ongres.scram.common.ServerFirstMessage;
import com.ongres.scram.common.exception.ScramException;
import com.ongres.scram.common.util.TlsServerEndpoint;
import dev.readshape.plan.work.Tasks;
import dev.readshape.postgres.MessageOutput;
import dev.readshape.proxy.wire.Message;
import dev.readshape.proxy.wire.Messages;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Logs in to the source with the password that a client has given inside TLS. It keeps nothing of it afterwards. */
final class ScramLogin {
    static final String WITH_BINDING = "SCRAM-SHA-256-PLUS";
    static final byte[] PASSWORD_REQUEST = Messages.of('R', out -> MessageOutput.putInt(3, out));
    static final int SASL_FINAL = 12;

    private static final int SASL_CONTINUE = 11;
    private static final int NONCE_CHARS = 24;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final ConnectionPair pair;
    private final Tasks tasks;
    private final List<String> mechanisms;
    private final X509Certificate certificate;
    private final String nonce = ScramFunctions.nonce(NONCE_CHARS, RANDOM);
    private byte[] password = {};
    private byte[] binding = {};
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

    void begin(Message response) {
        try {
            password = Message.string(response.body()).getBytes(ISO_8859_1);
            binding = TlsServerEndpoint.getChannelBindingHash(certificate);
        } catch (GeneralSecurityException | BufferUnderflowException e) {
            fail();
            return;
        }
        // The first message does not depend on the key, whose salt comes in answer to it.
        ScramClient keyless = newClient(new byte[1]);
        byte[] first = keyless.clientFirstMessage().toString().getBytes(UTF_8);
        String mechanism = keyless.getScramMechanism().getName();
        pair.source.send(Messages.of(
                'p',
                out -> MessageOutput.putInt(first.length, out.put(mechanism).put(0))
                        .put(first)));
    }

    /** Takes one of the source's later requests. */
    void take(int code, ByteBuffer body) {
        String text = UTF_8.decode(body).toString();
        try {
            if (code == SASL_CONTINUE && password.length > 0) {
                answer(text);
            } else if (code == SASL_FINAL && client != null) {
                client.serverFinalMessage(text);
                isVerified = true;
            } else {
                fail();
            }
        } catch (ScramException e) {
            fail();
        }
    }

    /** Deriving the key takes milliseconds, so it is done off the event loop. */
    private void answer(String challenge) throws ScramException {
        ServerFirstMessage parsed = ServerFirstMessage.parseFrom(challenge, nonce);
        byte[] given = password;
        password = new byte[0];
        var unused = tasks.submit(() -> ScramPassword.salted(
                        given, Base64.getDecoder().decode(parsed.getSalt()), parsed.getIterationCount()))
                .whenCompleteAsync(
                        (key, failure) -> pair.run(failure == null ? () -> prove(key, challenge) : this::fail),
                        pair.loop());
    }

    private void prove(byte[] saltedPassword, String challenge) {
        try {
            client = newClient(saltedPassword);
            client.clientFirstMessage();
            client.serverFirstMessage(challenge);
            String proof = client.clientFinalMessage().toString();
            pair.source.send(Messages.of('p', out -> out.put(proof)));
        } catch (ScramException e) {
            fail();
        }
    }

    private ScramClient newClient(byte[] saltedPassword) {
        return ScramClient.builder()
                .advertisedMechanisms(mechanisms)
                .username("*") // The source goes by the start-up message.
                .saltedPassword(saltedPassword)
                .channelBinding(TlsServerEndpoint.TLS_SERVER_END_POINT, binding)
                .nonceSupplier(() -> nonce)
                .build();
    }

    private void fail() {
        pair.refuse("28P01", "password authentication failed", "Check the password.");
    }
}
