package dev.readshape.model.error;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Turns a wrong name into a hint that holds the nearest right one. */
public final class Suggestions {
    private static final int MOST_LISTED = 12;
    private static final int LONGEST_COMPARED = 128;

    private Suggestions() {}

    public static String hint(String wrong, Collection<String> valid) {
        if (valid.isEmpty()) {
            return "there are none to choose from";
        }
        String typed = wrong.substring(0, Math.min(wrong.length(), LONGEST_COMPARED));
        List<String> nearestFirst = valid.stream()
                .sorted(Comparator.comparingInt(name -> distance(typed, name)))
                .limit(MOST_LISTED)
                .toList();
        String nearest = nearestFirst.get(0);
        return distance(typed, nearest) <= Math.max(2, typed.length() / 3)
                ? "did you mean " + nearest + "?"
                : "use one of: " + String.join(", ", nearestFirst) + (valid.size() > MOST_LISTED ? ", ..." : "");
    }

    /** Edit distance, with a swap of neighbours as one edit and letter case ignored. */
    private static int distance(String first, String second) {
        String a = first.toLowerCase(Locale.ROOT);
        String b = second.toLowerCase(Locale.ROOT);
        int[][] edits = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int replace = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                edits[i][j] = Math.min(replace, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
                }
            }
        }
        return edits[a.length()][b.length()];
    }
}
