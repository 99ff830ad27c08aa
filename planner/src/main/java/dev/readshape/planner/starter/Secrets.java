package dev.readshape.planner.starter;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Guesses from a name whether a column or a table holds what must not be served. */
final class Secrets {
    /** Secret wherever they stand in a name. */
    private static final Pattern STEMS = Pattern.compile(
            "passw(or)?d|passphrase|passcode|secret(?!ar)|credential|token|(api|private|access|signing|encryption|session|license|ssh|auth)key"
                    + "|creditcard|card(number|num|no)|socialsecurity|(recovery|backup|reset|verification|security)code|securityanswer|sessionid|encrypted");

    /** Secret only as whole words, since they are parts of harmless ones. */
    private static final Set<String> WORDS = Set.of(
            "pass",
            "pw",
            "pwd",
            "pin",
            "salt",
            "hash",
            "digest",
            "otp",
            "totp",
            "mfa",
            "jwt",
            "nonce",
            "cookie",
            "ssn",
            "cvv",
            "cvc",
            "iban",
            "passport",
            "sessions");

    private static final Pattern WORD_BREAK =
            Pattern.compile("[^A-Za-z]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])");

    private Secrets() {}

    static boolean looksSecret(String name) {
        List<String> words = WORD_BREAK
                .splitAsStream(name)
                .map(word -> word.toLowerCase(Locale.ROOT))
                .toList();
        return words.stream().anyMatch(WORDS::contains)
                || STEMS.matcher(String.join("", words)).find();
    }
}
