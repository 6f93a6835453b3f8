#include "hand.h"

enum { FIRST_SPADE = 39 };

void deal(const Rules *rules, Hand *hand, const uint8_t deck[52], int dealer) {
    int upcard = deck[20];
    *hand = (Hand){
        .pile = bit(upcard),
        .stock_size = FULL_STOCK,
        .upcard = upcard,
        .drawn = NO_CARD,
        .phase = FIRST_UPCARD,
        .turn = !dealer,
        .dealer = dealer,
        .knock_limit = rules->knock_limit,
        .multiplier = rules->oklahoma && upcard >= FIRST_SPADE ? 2 : 1,
        .knocker = NOBODY,
    };
    for (int i = 0; i < 20; i++) hand->hands[i / 10] |= bit(deck[i]);
    for (int i = 0; i < FULL_STOCK; i++) hand->stock[i] = deck[51 - i];
    if (rules->oklahoma) {
        int limit = rules->ace_gin_only && card_value(upcard) == 1 ? 0 : card_value(upcard);
        if (limit < rules->knock_limit) hand->knock_limit = limit;
    }
}

bool is_legal(const Rules *rules, const Hand *hand, int64_t move) {
    if (hand->phase == FIRST_UPCARD) return move == TAKE || move == PASS;
    if (hand->phase == DRAW) return move == TAKE || move == STOCK;
    if (move < 0 || move >= PASS) return false;
    return bit(move % KNOCK) & (move < KNOCK ? legal_discards : legal_knocks)(rules, hand);
}

static void draw(Hand *hand, int card) {
    hand->hands[hand->turn] |= bit(card);
    hand->drawn = card;
    hand->phase = DISCARD;
}

static void take(Hand *hand) {
    hand->pile ^= bit(hand->upcard);
    hand->known[hand->turn] |= bit(hand->upcard);
    draw(hand, hand->upcard);
}

static void draw_from_stock(Hand *hand) {
    hand->declined[hand->turn] |= bit(hand->upcard);
    draw(hand, hand->stock[--hand->stock_size]);
}

static void pass(Hand *hand) {
    hand->declined[hand->turn] |= bit(hand->upcard);
    hand->turn ^= 1;
    if (hand->turn != hand->dealer) draw_from_stock(hand);
}

static void discard(const Rules *rules, Hand *hand, int card, bool knocks) {
    int seat = hand->turn;
    hand->hands[seat] ^= bit(card);
    hand->known[seat] &= ~bit(card);
    hand->discarded[seat] |= bit(card);
    hand->pile |= bit(card);
    hand->upcard = card;
    hand->drawn = NO_CARD;
    hand->turns_played++;
    if (knocks) hand->knocker = seat;
    if (knocks || hand->stock_size <= DEAD_STOCK || hand->turns_played >= rules->max_turns) {
        hand->phase = OVER;
    } else {
        hand->turn = !seat;
        hand->phase = DRAW;
    }
}

void play(const Rules *rules, Hand *hand, int move) {
    switch (move) {
        case STOCK: draw_from_stock(hand); break;
        case TAKE: take(hand); break;
        case PASS: pass(hand); break;
        default: discard(rules, hand, move % KNOCK, move >= KNOCK);
    }
}

Showdown score_knock(const Rules *rules, Cards knocker, Cards defender) {
    int attack = least_deadwood(knocker);
    int defence = attack && rules->layoffs ? deadwood_after_layoffs(defender, knocker)
                                           : least_deadwood(defender);
    int margin = defence - attack;
    if (!attack) return (Showdown){GIN, 0, margin + rules->gin_bonus, {attack, defence}};
    if (margin > 0) return (Showdown){KNOCKED, 0, margin, {attack, defence}};
    return (Showdown){UNDERCUT, 1, rules->undercut_bonus - margin, {attack, defence}};
}

Showdown showdown(const Rules *rules, const Hand *hand) {
    const Cards *hands = hand->hands;
    int seat = hand->knocker;
    if (seat == NOBODY) {
        return (Showdown){VOID, NOBODY, 0, {least_deadwood(hands[0]), least_deadwood(hands[1])}};
    }
    Showdown end = score_knock(rules, hands[seat], hands[!seat]);
    return (Showdown){end.outcome, end.winner ^ seat, end.points * hand->multiplier,
                      {end.deadwood[seat], end.deadwood[!seat]}};
}

EXPORT void gin_knock_points(const Rules *rules, const Cards *knockers, const Cards *defenders,
                             int64_t size, int32_t *points) {
    for (int64_t i = 0; i < size; i++) {
        points[i] = points_for(score_knock(rules, knockers[i], defenders[i]), 0);
    }
}
