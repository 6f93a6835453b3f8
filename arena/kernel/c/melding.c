// Runs need no search, so only the ways to take sets out of a hand are tried.
#include "melding.h"

static inline Cards outside_runs(Cards cards) { return cards ^ in_runs(cards); }
static inline uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }

// The best way to add sets of these ranks to `sets`. The result has the deadwood above the mask
// of the sets, so of equally good choices the smallest mask wins, as it does for the referee.
static uint64_t search_sets(Cards held, Cards ranks, Cards sets) {
    if (!ranks) return (uint64_t)value(outside_runs(held ^ sets)) << 52 | sets;
    Cards set = held & ACES << lowest(ranks), later = ranks & (ranks - 1);
    uint64_t best = smaller(search_sets(held, later, sets), search_sets(held, later, sets | set));
    if (count(set) == 4) {
        for (Cards spare = set; spare; spare &= spare - 1) {
            best = smaller(best, search_sets(held, later, sets | (set ^ bit(lowest(spare)))));
        }
    }
    return best;
}

static inline Cards best_sets(Cards held) {
    Cards sets = in_sets(held);
    if (!(sets & in_runs(held))) return sets;  // no run wants any of them
    return search_sets(held, set_ranks(held), 0) & ALL_CARDS;
}

Cards loose_cards(Cards held) { return outside_runs(held ^ best_sets(held)); }

int best_melds(Cards held, Cards melds[MOST_MELDS]) {
    Cards sets = best_sets(held);
    int found = 0;
    for (Cards runs = in_runs(held ^ sets); runs; runs ^= melds[found++]) {
        int first = lowest(runs);
        melds[found] = runs & ~(runs + bit(first)) & CLUBS << (first - first % 13);
    }
    for (Cards ranks = set_ranks(sets); ranks; ranks &= ranks - 1) {
        melds[found++] = sets & ACES << lowest(ranks);
    }
    return found;
}

// A discard lowers deadwood by its own value at most, and by just that if it fits no meld.
Cards best_discards(Cards held, Cards allowed, int *deadwood) {
    Cards runs = in_runs(held), sets = in_sets(held), idle = allowed & ~(runs | sets);
    Cards ranks = (idle | idle >> 13 | idle >> 26 | idle >> 39) & CLUBS;
    int worth = ranks ? card_value(63 - __builtin_clzll(ranks)) : 0;
    Cards best = idle & worth_at_least(worth);
    *deadwood = best ? least_deadwood(held) - worth : INT32_MAX;
    if (best && !(runs & sets)) return best;  // all melds fit at once, so none is worth breaking
    for (Cards rivals = (allowed & worth_at_least(worth)) ^ best; rivals; rivals &= rivals - 1) {
        Cards card = bit(lowest(rivals));
        int left = least_deadwood(held ^ card);
        if (left < *deadwood) *deadwood = left, best = 0;
        if (left == *deadwood) best |= card;
    }
    return best;
}

Cards knocking_discards(Cards held, Cards allowed, int limit) {
    int excess = least_deadwood(held) - limit;
    if (excess > 10) return 0;
    Cards knocks = allowed & worth_at_least(excess);
    for (Cards unsure = knocks & (in_runs(held) | in_sets(held)); unsure; unsure &= unsure - 1) {
        Cards card = bit(lowest(unsure));
        if (least_deadwood(held ^ card) > limit) knocks ^= card;
    }
    return knocks;
}

// The card that fits one end of a meld, if there is one.
static Cards extension(Cards meld, bool upwards) {
    if (set_ranks(meld)) return upwards ? same_rank(lowest(meld)) & ~meld : 0;
    return (upwards ? above(meld) : below(meld)) & ~meld;
}

// Each meld has two ends, and this tries every number of cards at each of the first `ends`.
static int search_layoffs(Cards held, const Cards *melds, int ends) {
    if (!ends--) return least_deadwood(held);
    int least = search_layoffs(held, melds, ends);
    for (Cards meld = melds[ends / 2], card; (card = held & extension(meld, ends % 2));) {
        held ^= card;
        meld |= card;
        int left = search_layoffs(held, melds, ends);
        if (left < least) least = left;
    }
    return least;
}

int deadwood_after_layoffs(Cards held, Cards knocker) {
    Cards melds[MOST_MELDS];
    return search_layoffs(held, melds, 2 * best_melds(knocker, melds));
}

EXPORT void gin_least_deadwood(const Cards *hands, int64_t size, int32_t *deadwood) {
    for (int64_t i = 0; i < size; i++) deadwood[i] = least_deadwood(hands[i]);
}

EXPORT void gin_loose_cards(const Cards *hands, int64_t size, Cards *loose) {
    for (int64_t i = 0; i < size; i++) loose[i] = loose_cards(hands[i]);
}

EXPORT void gin_best_discards(const Cards *hands, int64_t size, Cards *discards) {
    int deadwood;
    for (int64_t i = 0; i < size; i++) discards[i] = best_discards(hands[i], hands[i], &deadwood);
}

EXPORT void gin_best_melds(const Cards *hands, int64_t size, Cards (*melds)[MOST_MELDS]) {
    for (int64_t i = 0; i < size; i++) best_melds(hands[i], melds[i]);
}
