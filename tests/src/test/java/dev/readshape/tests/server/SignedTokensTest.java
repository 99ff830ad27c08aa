package dev.readshape.tests.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.sun.net.httpserver.HttpServer;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.server.tenant.SignedTokens;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Loopback;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("quick")
class SignedTokensTest {
    @Test
    void checksTheClaimsThatSayWhoAndWhenItIsFor() {
        try (SignedTokens tokens = new SignedTokens(new SignedTokens.Options(Tenants.SECRET, null, "shop", "us"))) {
            assertThat(tokens.verify(Tenants.token(
                                    Map.of("aud", List.of("a", "shop"), "iss", "us", "nbf", Tenants.inSeconds(5))))
                            .timeLeft())
                    .isGreaterThan(Duration.ofMinutes(50));
            refuses(tokens, Tenants.token(Map.of("aud", "other", "iss", "us")), "not meant for");
            refuses(tokens, Tenants.token(Map.of("iss", "us")), "not meant for");
            refuses(tokens, Tenants.token(Map.of("aud", "shop")), "another issuer");
            refuses(tokens, Tenants.token(Map.of("aud", "shop", "iss", "us", "exp", "absent")), "never expires");
            refuses(
                    tokens,
                    Tenants.token(Map.of("aud", "shop", "iss", "us", "exp", Tenants.inSeconds(-1))),
                    "has expired");
            refuses(
                    tokens,
                    Tenants.token(Map.of("aud", "shop", "iss", "us", "nbf", Tenants.inSeconds(600))),
                    "not valid yet");
        }
        try (SignedTokens tokens = new SignedTokens(new SignedTokens.Options(Tenants.SECRET, null, null, null))) {
            refuses(tokens, Tenants.token(Map.of("aud", "other")), "not meant for");
        }
    }

    @Test
    void takesOnlyWhatTheIssuerHasSigned(@TempDir Path folder) throws IOException, JOSEException {
        RSAKey key = new RSAKeyGenerator(2048).generate();
        Path file = Files.writeString(folder.resolve("keys.json"), new JWKSet(key).toString());
        String good = Tenants.token(new JWSHeader(JWSAlgorithm.RS256), new RSASSASigner(key), Map.of("sub", "1"));
        String other = Tenants.token(Map.of("sub", "2"));
        try (SignedTokens tokens = new SignedTokens(new SignedTokens.Options(null, file.toString(), null, null))) {
            assertThat(tokens.verify(good).timeLeft()).isPositive();
            for (String wrong : List.of(
                    "",
                    "a.b.c",
                    "bnVsbA.e30.",
                    other,
                    good.replace(good.split("\\.", -1)[1], other.split("\\.", -1)[1]),
                    new PlainJWT(new JWTClaimsSet.Builder()
                                    .claim("exp", Tenants.inSeconds(60))
                                    .build())
                            .serialize(),
                    Tenants.token(
                            new JWSHeader(JWSAlgorithm.HS256),
                            new MACSigner(key.toPublicKey().getEncoded()),
                            Map.of()))) {
                refuses(tokens, wrong, "the token is wrong");
            }
        }
    }

    @Test
    void followsTheIssuersKeysAsTheyChange() throws IOException, JOSEException {
        ECKey first = new ECKeyGenerator(Curve.P_256).keyID("first").generate();
        ECKey second = new ECKeyGenerator(Curve.P_256).keyID("second").generate();
        AtomicReference<ECKey> published = new AtomicReference<>(first);
        HttpServer issuer = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        issuer.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody()
                    .write(new JWKSet(published.get()).toString().getBytes(UTF_8));
            exchange.close();
        });
        issuer.start();
        String url =
                "http://%s:%s/keys".formatted(Loopback.HOST, issuer.getAddress().getPort());
        try (SignedTokens tokens = new SignedTokens(new SignedTokens.Options(null, url, null, null))) {
            String old = signedBy(first);
            String next = signedBy(second);
            assertThat(tokens.verify(old).timeLeft()).isPositive();
            refuses(tokens, next, "the token is wrong");
            published.set(second);
            Await.until("the new key is known", () -> catchThrowable(() -> tokens.verify(next)) == null);
            refuses(tokens, old, "the token is wrong");
        } finally {
            issuer.stop(0);
        }
    }

    @Test
    void refusesKeysThatAreNotSafe(@TempDir Path folder) {
        assertThatThrownBy(() -> new SignedTokens(new SignedTokens.Options("hunter2", null, null, null)))
                .hasMessageContaining("so short")
                .hasMessageNotContaining("hunter2");
        assertThatThrownBy(
                        () -> new SignedTokens(new SignedTokens.Options(null, "http://127.0.0.2:1/keys", null, null)))
                .hasMessageContaining("plain HTTP");
        assertThatThrownBy(() -> new SignedTokens(
                        new SignedTokens.Options(null, folder.resolve("gone").toString(), null, null)))
                .hasMessageContaining("cannot be read");
    }

    private static String signedBy(ECKey key) throws JOSEException {
        return Tenants.token(
                new JWSHeader.Builder(JWSAlgorithm.ES256).keyID(key.getKeyID()).build(),
                new ECDSASigner(key),
                Map.of());
    }

    private static void refuses(SignedTokens tokens, String token, String reason) {
        assertThatThrownBy(() -> tokens.verify(token))
                .hasMessageContaining(reason)
                .isInstanceOfSatisfying(
                        ReadshapeException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.UNAUTHORIZED));
    }
}
