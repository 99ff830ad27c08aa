package dev.readshape.proxy.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ongres.stringprep.Tables;
import java.security.GeneralSecurityException;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Derives SCRAM's salted password from the same bytes as PostgreSQL does. The SCRAM library cannot, since it takes only text, and
 * applies SASLprep's checks after normalizing where PostgreSQL applies them before.
 */
final class ScramPassword {
    private static final String HMAC = "HmacSHA256";

    private ScramPassword() {}

    /** The function {@code Hi} of RFC 5802. The password must not be empty. */
    static byte[] salted(byte[] password, byte[] salt, int iterations) {
        try {
            Mac mac = Mac.getInstance(HMAC);
            mac.init(new SecretKeySpec(prepared(password), HMAC));
            mac.update(salt);
            byte[] round = mac.doFinal(new byte[] {0, 0, 0, 1});
            byte[] sum = round.clone();
            for (int i = 1; i < iterations; i++) {
                round = mac.doFinal(round);
                for (int at = 0; at < sum.length; at++) {
                    sum[at] ^= round[at];
                }
            }
            return sum;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every Java has " + HMAC, e);
        }
    }

    /** One that SASLprep refuses is used as it is. So is one that is not UTF-8, since it decodes to a prohibited U+FFFD. */
    private static byte[] prepared(byte[] password) {
        int[] mapped = new String(password, UTF_8)
                .codePoints()
                .map(character -> Tables.prohibitionNonAsciiSpace(character) ? ' ' : character)
                .filter(character -> !Tables.mapToNothing(character))
                .toArray();
        if (mapped.length == 0
                || Arrays.stream(mapped).anyMatch(ScramPassword::isProhibited)
                || mixesDirections(mapped)) {
            return password;
        }
        return Normalizer.normalize(new String(mapped, 0, mapped.length), Normalizer.Form.NFKC)
                .getBytes(UTF_8);
    }

    private static boolean isProhibited(int character) {
        return Tables.unassignedCodePoints(character)
                || Tables.prohibitionAsciiControl(character)
                || Tables.prohibitionNonAsciiControl(character)
                || Tables.prohibitionPrivateUse(character)
                || Tables.prohibitionNonCharacterCodePoints(character)
                || Tables.prohibitionInappropriatePlainText(character)
                || Tables.prohibitionInappropriateCanonicalRepresentation(character)
                || Tables.prohibitionChangeDisplayProperties(character)
                || Tables.prohibitionTaggingCharacters(character);
    }

    /** Text with a right-to-left character must start and end with one, and have no left-to-right one. */
    private static boolean mixesDirections(int[] text) {
        return Arrays.stream(text).anyMatch(Tables::bidirectionalPropertyRorAL)
                && (Arrays.stream(text).anyMatch(Tables::bidirectionalPropertyL)
                        || !IntStream.of(text[0], text[text.length - 1]).allMatch(Tables::bidirectionalPropertyRorAL));
    }
}
