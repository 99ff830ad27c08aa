package dev.readshape.server.tenant;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.ImmutableJWKSet;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.security.Key;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Verifies JSON Web Tokens. It never blocks. Any thread. */
public final class SignedTokens implements AutoCloseable {
    private static final int LEAST_SECRET_BYTES = 32;
    private static final int MOST_TOKEN_CHARS = 8 << 10;
    private static final int MOST_REMEMBERED_CHARS = 2 << 20;

    /** An issuer's clock may be ahead. An expiry gets no such grace. */
    private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);

    /** Each is null where it is not given. */
    public record Options(
            @Nullable String secret,
            @Nullable String jwks,
            @Nullable String audience,
            @Nullable String issuer) {
        @Override
        public String toString() {
            return "the options of signed tokens";
        }
    }

    /** A token that was good under these keys. */
    private record Verified(Tenant tenant, JWKSet keys) {}

    private static final JWKSet NO_KEYS = new JWKSet();

    private final Options options;
    private final List<Key> secret;
    private final @Nullable PublicKeys publicKeys;
    private final DefaultJWTProcessor<SecurityContext> processor = new DefaultJWTProcessor<>();

    /** A signature costs far more than the read that it comes with. */
    private final Map<String, Verified> remembered = new ConcurrentHashMap<>();

    private final AtomicLong rememberedChars = new AtomicLong();

    public SignedTokens(Options options) {
        this.options = options;
        byte[] bytes = options.secret() == null ? null : options.secret().getBytes(UTF_8);
        if (bytes != null && bytes.length < LEAST_SECRET_BYTES) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "READSHAPE_JWT_SECRET is so short that anyone with a token could guess it",
                    "use at least %s random bytes".formatted(LEAST_SECRET_BYTES));
        }
        secret = bytes == null ? List.of() : List.of(new SecretKeySpec(bytes, "HMAC"));
        publicKeys = options.jwks() == null ? null : new PublicKeys(options.jwks());
        processor.setJWSTypeVerifier(
                new DefaultJOSEObjectTypeVerifier<>(JOSEObjectType.JWT, new JOSEObjectType("at+jwt"), null));
        processor.setJWSKeySelector((header, context) -> keysFor(header));
        processor.setJWTClaimsSetVerifier((claims, context) -> check(claims));
    }

    /** Throws an {@link ErrorCode#UNAUTHORIZED} unless the token is good now. */
    @SuppressWarnings("ReferenceEquality")
    public Tenant verify(String token) {
        JWKSet keys = publicKeys == null ? NO_KEYS : publicKeys.current();
        Verified known = remembered.get(token);
        if (known == null || known.keys() != keys) {
            known = new Verified(process(token), keys);
            if (rememberedChars.addAndGet(token.length()) > MOST_REMEMBERED_CHARS) {
                remembered.clear();
                rememberedChars.set(token.length());
            }
            remembered.put(token, known);
        }
        known.tenant().requireUnexpired();
        return known.tenant();
    }

    @Override
    public void close() {
        if (publicKeys != null) {
            publicKeys.close();
        }
    }

    private Tenant process(String token) {
        if (token.length() > MOST_TOKEN_CHARS) {
            throw refusal("the token is longer than 8 KiB", "have its issuer leave out some claims");
        }
        try {
            JWTClaimsSet claims = processor.process(token, null);
            return new Tenant(claims.getClaims(), claims.getExpirationTime().toInstant());
        } catch (ReadshapeException e) {
            throw e;
        } catch (ParseException | BadJOSEException | JOSEException | RuntimeException e) {
            throw refusal("the token is wrong", "send READSHAPE_TOKEN, or a token that the server's issuer has signed");
        }
    }

    /** The algorithm picks the kind of key, so a public key can never serve as a secret. */
    private List<? extends Key> keysFor(JWSHeader header) throws KeySourceException {
        JWSAlgorithm algorithm = header.getAlgorithm();
        if (JWSAlgorithm.Family.HMAC_SHA.contains(algorithm)) {
            return secret;
        }
        if (publicKeys == null
                || !(JWSAlgorithm.Family.RSA.contains(algorithm) || JWSAlgorithm.Family.EC.contains(algorithm))) {
            return List.of();
        }
        List<Key> keys = new JWSVerificationKeySelector<>(algorithm, new ImmutableJWKSet<>(publicKeys.current()))
                .selectJWSKeys(header, null);
        if (keys.isEmpty()) {
            publicKeys.refreshSoon();
        }
        return keys;
    }

    /** It comes after the signature's check, so it may say what is wrong. */
    private void check(JWTClaimsSet claims) {
        if (claims.getExpirationTime() == null) {
            throw refusal("the token never expires", "have its issuer add the claim exp");
        }
        if (claims.getNotBeforeTime() != null
                && claims.getNotBeforeTime().toInstant().isAfter(Instant.now().plus(CLOCK_SKEW))) {
            throw refusal("the token is not valid yet", "check the clocks of the server and the issuer");
        }
        if (options.audience() == null
                ? !claims.getAudience().isEmpty()
                : !claims.getAudience().contains(options.audience())) {
            throw refusal(
                    "the token is not meant for this server", "its claim aud must hold the value of --jwt-audience");
        }
        if (options.issuer() != null && !options.issuer().equals(claims.getIssuer())) {
            throw refusal("the token is from another issuer", "its claim iss must be the value of --jwt-issuer");
        }
    }

    private static ReadshapeException refusal(String message, String hint) {
        return new ReadshapeException(ErrorCode.UNAUTHORIZED, message, hint);
    }
}
