import ginrummy.Card;
import ginrummy.GinRummyPlayer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Has the habits of the challenge's players, and throws if it is told anything out of order. */
public class Strict implements GinRummyPlayer {
    // A letter for each call in a hand; capitals concern this player. See `called`.
    private static final String MY_TURN = "DGXF";
    private static final String ORDER = "S(W?(" + MY_TURN + "|dx))+(Mml*|mFML*)?HhP";

    private final List<Card> hand = new ArrayList<>();
    private StringBuilder calls = new StringBuilder();
    private int me;
    private Card offered;
    private Card taken;
    private boolean defending;

    private void called(char letter, int who) {
        calls.append(who == me ? letter : Character.toLowerCase(letter));
    }

    private void check(boolean holds, String what) {
        if (!holds) throw new IllegalStateException(what + " after " + calls);
    }

    private Card own(Card card) {
        check(Arrays.asList(Card.allCards).contains(card), "a card that is not in allCards");
        return card;
    }

    public void startGame(int me, int first, Card[] dealt) {
        check(calls.length() == 0, "a new hand");
        this.me = me;
        defending = false;
        offered = null;
        hand.clear();
        for (Card card : dealt) hand.add(own(card));
        called('S', me);
        System.out.println("{\"error\": \"only printing\"}");
        System.out.println("dealt, and first is " + (first == me ? "me" : "opponent"));
    }

    public boolean willDrawFaceUpCard(Card upcard) {
        called('W', me);
        offered = own(upcard);
        List<Card> more = new ArrayList<>(hand);
        more.add(upcard);
        return deadwood(more) < deadwood(hand);
    }

    public void reportDraw(int who, Card card) {
        called('D', who);
        if (who != me) return;
        hand.add(own(card));
        taken = card == offered ? card : null;
    }

    public Card getDiscard() {
        called('G', me);
        check(hand.size() == 11, "a discard from " + hand);
        return hand.stream().filter(card -> card != taken).min(Comparator.comparing(card -> {
            List<Card> rest = new ArrayList<>(hand);
            rest.remove(card);
            return deadwood(rest);
        })).get();
    }

    public void reportDiscard(int who, Card card) {
        called('X', who);
        check(hand.remove(own(card)) == (who == me), "a discard of " + card);
    }

    public ArrayList<ArrayList<Card>> getFinalMelds() {
        called('F', me);
        check(hand.size() == 10, "melds from " + hand);
        return defending || deadwood(hand) <= 10 ? melds(hand) : null;
    }

    public void reportFinalMelds(int who, ArrayList<ArrayList<Card>> melds) {
        called('M', who);
        for (List<Card> meld : melds) meld.forEach(this::own);
        if (who == me && !defending) {
            check(melds.size() == melds(hand).size(), "a knock with " + melds);
            for (List<Card> meld : melds(hand)) {
                check(melds.stream().anyMatch(shown -> shown.containsAll(meld)), "lost " + meld);
            }
        }
        defending = true;
    }

    public void reportLayoff(int who, Card card, ArrayList<Card> meld) {
        called('L', who);
        meld.add(own(card));
        check(deadwood(meld) == 0, "a lay-off that makes " + meld);
        System.out.println("laid off " + card);
    }

    public void reportFinalHand(int who, ArrayList<Card> cards) {
        called('H', who);
        check(cards.size() == 10 && hand.containsAll(cards) == (who == me), "a hand of " + cards);
    }

    public void reportScores(int[] scores) {
        called('P', me);
        check(calls.toString().matches(ORDER), "the end of a hand");
        calls = new StringBuilder();
        System.out.println("scores " + scores[me] + " " + scores[1 - me]);
    }

    /** Greedy: all runs, and then the sets among the rest. */
    private static ArrayList<ArrayList<Card>> melds(List<Card> cards) {
        List<Card> rest = new ArrayList<>(cards);
        ArrayList<ArrayList<Card>> melds = new ArrayList<>();
        for (boolean runs : new boolean[] {true, false}) {
            rest.sort(Comparator.comparing(card -> (runs ? card.suit * 20 : 0) + card.rank));
            ArrayList<ArrayList<Card>> groups = new ArrayList<>();
            Card last = null;
            for (Card card : rest) {
                boolean joins = last != null && card.rank == last.rank + (runs ? 1 : 0)
                        && (!runs || card.suit == last.suit);
                if (!joins) groups.add(new ArrayList<>());
                groups.get(groups.size() - 1).add(card);
                last = card;
            }
            groups.removeIf(group -> group.size() < 3);
            groups.forEach(rest::removeAll);
            melds.addAll(groups);
        }
        return melds;
    }

    private static int deadwood(List<Card> cards) {
        List<Card> rest = new ArrayList<>(cards);
        melds(cards).forEach(rest::removeAll);
        return rest.stream().mapToInt(card -> Math.min(card.rank + 1, 10)).sum();
    }
}
