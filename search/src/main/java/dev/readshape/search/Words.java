package dev.readshape.search;

import java.lang.Character.UnicodeScript;
import java.text.Normalizer;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.lucene.analysis.miscellaneous.ASCIIFoldingFilter;

/**
 * Cuts text into the terms that search compares, with case and accents folded. A word is a run of letters and digits.
 * In a script that puts no spaces between words, each character is a term, and so is each pair of neighbours.
 */
final class Words {
    /** A longer word counts by its beginning. */
    private static final int LONGEST_CHARS = 128;

    /** The accents of Latin, Greek and Cyrillic, and the vowel points of Hebrew and Arabic. Other marks spell. */
    private static final Pattern ACCENTS = Pattern.compile("[\\p{Mn}&&[\\u0300-\\u06FF]]|[\\u00AD\\u200D\\uFE0F]");

    private static final Set<UnicodeScript> UNSPACED = EnumSet.of(
            UnicodeScript.HAN,
            UnicodeScript.HIRAGANA,
            UnicodeScript.KATAKANA,
            UnicodeScript.THAI,
            UnicodeScript.LAO,
            UnicodeScript.KHMER,
            UnicodeScript.MYANMAR);
    private static final int KANA_LENGTH_MARK = 0x30FC;

    private Words() {}

    /** Adds the terms in the text's order, repeats included. */
    static void addTo(List<String> terms, String text) {
        String folded = fold(text);
        int previousUnspaced = -1;
        for (int at = 0; at < folded.length(); ) {
            int character = folded.codePointAt(at);
            int end = at + Character.charCount(character);
            boolean unspaced = isUnspaced(character);
            if (unspaced) {
                if (previousUnspaced >= 0) {
                    terms.add(folded.substring(previousUnspaced, end));
                }
                terms.add(folded.substring(at, end));
            } else if (Character.isLetterOrDigit(character)) {
                end = endOfWord(folded, end);
                terms.add(folded.substring(at, Math.min(end, at + LONGEST_CHARS)));
            }
            previousUnspaced = unspaced ? at : -1;
            at = end;
        }
    }

    private static int endOfWord(String text, int from) {
        int at = from;
        while (at < text.length() && spells(text.codePointAt(at)) && !isUnspaced(text.codePointAt(at))) {
            at += Character.charCount(text.codePointAt(at));
        }
        return at;
    }

    private static boolean spells(int character) {
        int type = Character.getType(character);
        return Character.isLetterOrDigit(character)
                || type == Character.NON_SPACING_MARK
                || type == Character.COMBINING_SPACING_MARK;
    }

    private static boolean isUnspaced(int character) {
        return character > Byte.MAX_VALUE
                && spells(character)
                && (character == KANA_LENGTH_MARK || UNSPACED.contains(UnicodeScript.of(character)));
    }

    private static String fold(String text) {
        if (isAscii(text)) {
            return text.toLowerCase(Locale.ROOT);
        }
        String bare = ACCENTS.matcher(Normalizer.normalize(text, Normalizer.Form.NFKD))
                .replaceAll("");
        char[] letters = Normalizer.normalize(bare, Normalizer.Form.NFC)
                .toLowerCase(Locale.ROOT)
                .toCharArray();
        // Letters such as ø and ß have no accent to drop. One of them becomes four characters at most.
        char[] plain = new char[4 * letters.length];
        int length = ASCIIFoldingFilter.foldToASCII(letters, 0, plain, 0, letters.length);
        return new String(plain, 0, length).toLowerCase(Locale.ROOT).replace('ς', 'σ');
    }

    private static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > Byte.MAX_VALUE) {
                return false;
            }
        }
        return true;
    }
}
