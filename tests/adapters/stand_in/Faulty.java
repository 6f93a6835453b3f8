import ginrummy.Card;

/** Throws at the first discard of its process. */
class Faulty extends Strict {
    private static boolean thrown;

    @Override
    public Card getDiscard() {
        if (thrown) return super.getDiscard();
        thrown = true;
        throw new ArithmeticException("no \"plan\"");
    }
}

class Unmakeable extends Strict {
    Unmakeable() {
        throw new IllegalStateException("no weights");
    }
}

class Needy extends Strict {
    Needy(int depth) {}
}
