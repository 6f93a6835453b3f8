package ginrummy;

/** A stand-in with the little that the adapter relies on. It has no equals, on purpose. */
public final class Card {
    public static final Card[] allCards = new Card[52];

    static {
        // Not the arena's order, so that an adapter that went by position would be caught.
        for (int id = 0; id < 52; id++) allCards[id] = new Card(id / 4, "SHDC".charAt(id % 4));
    }

    public final int rank;
    public final char suit;

    private Card(int rank, char suit) {
        this.rank = rank;
        this.suit = suit;
    }

    @Override
    public String toString() {
        return "" + "A23456789TJQK".charAt(rank) + suit;
    }
}
