package arena_eaai;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** One game, told to a player with the calls and in the order that the challenge's game uses. */
final class Game {
    private static final int ME = 0;
    private static final int OPPONENT = 1;
    private static final String RANKS = "A23456789TJQK";

    private final Player player;
    private final int[] scores = new int[2];

    Game(Player player) {
        this.player = player;
    }

    /** The fields of the answer, after its table. */
    String answer(Json request) throws ReflectiveOperationException {
        hear(request.get("events"));
        if (request.is("phase", "discard")) return discard();
        Object upcard = player.card(request.get("upcard").text);
        if ((Boolean) player.call("willDrawFaceUpCard", upcard)) return move("take");
        return move(request.is("phase", "first_upcard") ? "pass" : "stock");
    }

    void hear(Json events) throws ReflectiveOperationException {
        for (Json event : events.items) {
            switch (event.get("kind").text) {
                case "deal":
                    int first = event.is("dealer", "true") ? OPPONENT : ME;
                    Object dealt = player.cardArray(event.get("hand").texts());
                    player.call("startGame", ME, first, dealt);
                    break;
                case "take":
                case "stock":
                    int drawer = event.is("mine", "true") ? ME : OPPONENT;
                    player.call("reportDraw", drawer, player.card(event.get("card").text));
                    break;
                case "discard":
                case "knock":
                    if (event.is("mine", "true")) break; // reported as it was chosen
                    player.call("reportDiscard", OPPONENT, player.card(event.get("card").text));
                    break;
                case "showdown":
                    showdown(event);
                    break;
                default:
                    break;
            }
        }
    }

    private String discard() throws ReflectiveOperationException {
        Object card = player.call("getDiscard");
        if (card == null) throw new NullPointerException("getDiscard returned null");
        // A player gives up the card only when it hears this, and then looks for a knock.
        player.call("reportDiscard", ME, card);
        List<?> melds = (List<?>) player.call("getFinalMelds");
        if (melds == null) return move(card.toString());
        StringJoiner named = new StringJoiner(",", "[", "]");
        for (Object meld : melds) {
            StringJoiner cards = new StringJoiner(",", "[", "]");
            for (Object melded : (List<?>) meld) cards.add(Json.quote(String.valueOf(melded)));
            named.add(cards.toString());
        }
        return move("knock " + card) + ",\"melds\":" + named;
    }

    private void showdown(Json event) throws ReflectiveOperationException {
        List<Json> spreads = event.get("spreads").items;
        if (!event.is("outcome", "void")) {
            int knocker = event.is("knocked", "true") ? ME : OPPONENT;
            int defender = 1 - knocker;
            reportMelds(knocker, spreads.get(knocker));
            // Players expect to be asked, though the referee has already defended perfectly.
            if (defender == ME) player.call("getFinalMelds");
            reportMelds(defender, spreads.get(defender));
            reportLayoffs(defender, spreads.get(defender), spreads.get(knocker));
            int winner = event.is("won", "true") ? ME : OPPONENT;
            scores[winner] += Integer.parseInt(event.get("points").text);
        }
        for (int side : new int[] {ME, OPPONENT}) {
            List<String> hand = spreads.get(side).get("cards").texts();
            player.call("reportFinalHand", side, player.cardList(hand));
        }
        player.call("reportScores", (Object) scores.clone());
    }

    private void reportMelds(int side, Json spread) throws ReflectiveOperationException {
        ArrayList<Object> melds = new ArrayList<>();
        for (Json meld : spread.get("melds").items) melds.add(player.cardList(meld.texts()));
        player.call("reportFinalMelds", side, melds);
    }

    /** The arena says which cards were laid off; a player is also told where, one at a time. */
    private void reportLayoffs(int defender, Json defence, Json knock)
            throws ReflectiveOperationException {
        List<String> left = defence.get("layoffs").texts();
        // Runs first: a card that fits a set as well may be the link to the next one.
        for (boolean runs : new boolean[] {true, false}) {
            for (Json named : knock.get("melds").items) {
                List<String> meld = named.texts();
                if (isRun(meld) != runs) continue;
                for (String card = fitting(left, meld); card != null; card = fitting(left, meld)) {
                    player.call("reportLayoff", defender, player.card(card), player.cardList(meld));
                    left.remove(card);
                    meld.add(card);
                }
            }
        }
    }

    private static String fitting(List<String> cards, List<String> meld) {
        for (String card : cards) {
            for (String melded : meld) {
                int apart = Math.abs(rank(card) - rank(melded));
                boolean suited = card.charAt(1) == melded.charAt(1);
                if (isRun(meld) ? suited && apart == 1 : apart == 0) return card;
            }
        }
        return null;
    }

    private static boolean isRun(List<String> meld) {
        return rank(meld.get(0)) != rank(meld.get(1));
    }

    private static int rank(String card) {
        return RANKS.indexOf(card.charAt(0));
    }

    private static String move(String move) {
        return "\"move\":" + Json.quote(move);
    }
}
