// Nothing here may read the stock's cards, or the hand of the seat that is not in turn.
#include "policy.h"

#include "chance.h"

enum { POINT = 1000, ALWAYS = 1000000, PAIRS = 6 };

static int random_card(Cards cards, uint64_t *random) {
    for (int skip = random_below(random, count(cards)); skip; skip--) cards &= cards - 1;
    return lowest(cards);
}

static bool wants_upcard(const Hand *hand, const Policy *policy) {
    Cards held = hand->hands[hand->turn], upcard = bit(hand->upcard);
    // Taking back its own discard without a gain could make two players swap cards for ever.
    bool is_new = !(upcard & hand->discarded[hand->turn]);
    if (upcard & melding_with(held)) {
        if (is_new && policy->take_any_meld) return true;
        if (least_deadwood(held | upcard) <= least_deadwood(held)) return true;
    }
    int worth = card_value(hand->upcard);
    return is_new && worth <= policy->take_low && worth < 10 &&
           loose_cards(held) & worth_at_least(worth + 1);
}

// A card melds with up to six pairs of others. For each of the six, this finds the cards whose
// pair has one card in `a` and the other in `b`.
static inline void find_pairs(Cards a, Cards b, Cards found[PAIRS]) {
    found[0] = (above(a) & below(b)) | (above(b) & below(a));
    found[1] = above((a & above(b)) | (b & above(a)));
    found[2] = below((a & below(b)) | (b & below(a)));
    for (int i = 1; i <= 3; i++) {
        int j = i % 3 + 1;
        found[2 + i] = (suits_on(a, i) & suits_on(b, j)) | (suits_on(b, i) & suits_on(a, j));
    }
}

// The loose cards that are least worth keeping, given near-melds and what the opponent has taken.
static Cards weighed_discards(const Hand *hand, const Policy *policy, Cards allowed) {
    Cards held = hand->hands[hand->turn], theirs = hand->known[!hand->turn];
    Cards loose = loose_cards(held), unseen = ALL_CARDS ^ (held | theirs | hand->pile);
    Cards near[PAIRS], dangerous[PAIRS], best = 0;
    find_pairs(loose, unseen, near);
    find_pairs(theirs, theirs | unseen, dangerous);
    int64_t least = INT64_MAX;
    for (Cards left = loose & allowed ? loose & allowed : allowed; left; left &= left - 1) {
        int card = lowest(left);
        int64_t near_melds = 0, dangers = 0;
        for (int pair = 0; pair < PAIRS; pair++) {
            near_melds += near[pair] >> card & 1;
            dangers += dangerous[pair] >> card & 1;
        }
        int64_t worth =
            near_melds * policy->near_meld + dangers * policy->danger - POINT * card_value(card);
        if (worth < least) least = worth, best = 0;
        if (worth == least) best |= bit(card);
    }
    return best;
}

int policy_move(const Rules *rules, const Hand *hand, const Policy *policy) {
    // Each decision has its own stream, so asking for a move changes nothing.
    uint64_t random = mix(hand->chance, hand->turns_played * 8 + hand->phase * 2 + hand->turn);
    bool at_random = policy->randomness && random_below(&random, ALWAYS) < policy->randomness;
    if (hand->phase != DISCARD) {
        bool takes = at_random ? random_below(&random, 2) : wants_upcard(hand, policy);
        return takes ? TAKE : hand->phase == DRAW ? STOCK : PASS;
    }

    Cards held = hand->hands[hand->turn], allowed = legal_discards(rules, hand);
    int card, deadwood;
    if (at_random) {
        Cards knocks = legal_knocks(rules, hand);
        card = random_card(knocks ? knocks : allowed, &random);
        deadwood = least_deadwood(held ^ bit(card));
    } else {
        Cards best = best_discards(held, allowed, &deadwood);
        if (deadwood > hand->knock_limit && (policy->near_meld || policy->danger)) {
            best = weighed_discards(hand, policy, allowed);
        }
        card = random_card(best, &random);
    }
    bool willing = deadwood <= policy->knock_deadwood && hand->stock_size >= policy->knock_stock;
    return !deadwood || (willing && deadwood <= hand->knock_limit) ? KNOCK + card : card;
}

void play_out(const Rules *rules, Hand *hand, const Policy *seat_0, const Policy *seat_1) {
    while (hand->phase != OVER) {
        play(rules, hand, policy_move(rules, hand, hand->turn ? seat_1 : seat_0));
    }
}
