package dev.readshape.tests.server;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.JWSSigner;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.MACSigner;
import dev.readshape.testkit.Unchecked;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** Issues signed tokens. */
final class Tenants {
    static final String SECRET = "0123456789abcdef".repeat(2);

    private Tenants() {}

    /** Good for an hour, unless the claims say otherwise. */
    static String token(Map<String, ?> claims) {
        return token(new JWSHeader(JWSAlgorithm.HS256), Unchecked.get(() -> new MACSigner(SECRET)), claims);
    }

    static String token(JWSHeader header, JWSSigner signer, Map<String, ?> claims) {
        Map<String, Object> all = new HashMap<>(claims);
        all.putIfAbsent("exp", inSeconds(3600));
        all.values().removeIf("absent"::equals);
        JWSObject token = new JWSObject(header, new Payload(all));
        return Unchecked.get(() -> {
            token.sign(signer);
            return token.serialize();
        });
    }

    static long inSeconds(int seconds) {
        return Instant.now().getEpochSecond() + seconds;
    }
}
