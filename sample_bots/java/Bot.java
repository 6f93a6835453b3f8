// A Gin Rummy bot: it keeps its deadwood low and knocks as soon as it can.
// The arena talks to it in lines of JSON, so print any messages of your own with System.err.
// The manual's page other-languages.md explains the lines. `arena --help` says where the manual is.
import java.io.*;
import java.util.*;
import java.util.regex.*;

public class Bot {
    // A card is its rank and its suit, such as "TD".
    static final String RANKS = "A23456789TJQK";

    /** Returns one of the legal moves. */
    static String chooseMove(String phase, List<String> hand, String upcard, List<String> legal) {
        if (!phase.equals("discard")) {
            if (deadwood(with(hand, upcard)) < deadwood(hand)) return "take";
            return phase.equals("first_upcard") ? "pass" : "stock";
        }
        String best = hand.stream()
                .filter(legal::contains)
                .min(Comparator.comparing(card -> deadwood(without(hand, List.of(card)))))
                .get();
        return legal.contains("knock " + best) ? "knock " + best : best;
    }

    /** The least deadwood of these cards. The lowest is unmelded, in a set, or starts a run. */
    static int deadwood(List<String> cards) {
        if (cards.isEmpty()) return 0;
        String low = Collections.min(cards, Comparator.comparing(Bot::rank));
        List<String> rest = without(cards, List.of(low));
        int least = Math.min(rank(low) + 1, 10) + deadwood(rest);

        List<String> same = new ArrayList<>(rest);
        same.removeIf(card -> rank(card) != rank(low));
        if (same.size() >= 2) least = Math.min(least, deadwood(without(rest, same)));
        if (same.size() == 3) {
            for (String spare : same) {
                least = Math.min(least, deadwood(with(without(rest, same), spare)));
            }
        }

        List<String> run = List.of(low);
        for (char next : RANKS.substring(rank(low) + 1).toCharArray()) {
            String card = next + low.substring(1);
            if (!rest.contains(card)) break;
            run = with(run, card);
            if (run.size() >= 3) least = Math.min(least, deadwood(without(rest, run)));
        }
        return least;
    }

    static int rank(String card) {
        return RANKS.indexOf(card.charAt(0));
    }

    static List<String> with(List<String> cards, String card) {
        List<String> more = new ArrayList<>(cards);
        more.add(card);
        return more;
    }

    static List<String> without(List<String> cards, List<String> gone) {
        List<String> fewer = new ArrayList<>(cards);
        fewer.removeAll(gone);
        return fewer;
    }

    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String type = field(line, "type");
            if (type.equals("hello")) {
                // This bot is quick and remembers nothing, so it can play many games at once.
                System.out.println("{\"tables\":256}");
            } else if (type.equals("request")) {
                List<String> hand = List.of(field(line, "hand").split(","));
                List<String> legal = List.of(field(line, "legal").split(","));
                String move = chooseMove(field(line, "phase"), hand, field(line, "upcard"), legal);
                String table = field(line, "table");
                System.out.println("{\"table\":" + table + ",\"move\":\"" + move + "\"}");
            }
        }
    }

    /** A field's text, without quotes or brackets. The arena's lines need no more of a parser. */
    static String field(String line, String name) {
        Matcher match = Pattern.compile("\"" + name + "\":(\\[[^\\]]*|[^,}]*)").matcher(line);
        match.find();
        return match.group(1).replace("[", "").replace("\"", "");
    }
}
