package ginrummy;

import java.util.ArrayList;

/** A stand-in: the calls that the adapter makes. */
public interface GinRummyPlayer {
    void startGame(int me, int first, Card[] dealt);

    boolean willDrawFaceUpCard(Card upcard);

    Card getDiscard();

    ArrayList<ArrayList<Card>> getFinalMelds();

    void reportDraw(int who, Card card);

    void reportDiscard(int who, Card card);

    void reportFinalMelds(int who, ArrayList<ArrayList<Card>> melds);

    void reportLayoff(int who, Card card, ArrayList<Card> meld);

    void reportFinalHand(int who, ArrayList<Card> hand);

    void reportScores(int[] scores);
}
