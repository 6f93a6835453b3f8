// A card is its id, which is 13 * suit + rank, and a set of cards is a mask with a bit for each id.
#pragma once

#include "platform.h"

typedef uint64_t Cards;

#define ALL_CARDS ((UINT64_C(1) << 52) - 1)
#define CLUBS UINT64_C(0x1FFF)
#define ACES UINT64_C(0x8004002001)  // times a mask of ranks, it gives those ranks in every suit
#define KINGS (ACES << 12)

static inline Cards bit(int card) { return UINT64_C(1) << card; }
static inline int count(Cards cards) { return __builtin_popcountll(cards); }

// The lowest id among cards, of which there must be at least one.
static inline int lowest(Cards cards) { return __builtin_ctzll(cards); }

static inline int card_value(int card) { return card % 13 < 9 ? card % 13 + 1 : 10; }

// The summed value. Each mask holds the ranks whose value has that binary digit.
static inline int value(Cards cards) {
    return count(cards & ACES * 0x0155) + 2 * count(cards & ACES * 0x1E66) +
           4 * count(cards & ACES * 0x0078) + 8 * count(cards & ACES * 0x1F80);
}

// All the cards that are worth at least this much, up to 10.
static inline Cards worth_at_least(int worth) {
    return worth < 1 ? ALL_CARDS : (CLUBS & CLUBS << (worth - 1)) * ACES;
}

// Every card moved one rank up, one rank down, or one to three suits on. Runs do not wrap around.
static inline Cards above(Cards cards) { return (cards & ~KINGS) << 1; }
static inline Cards below(Cards cards) { return (cards & ~ACES) >> 1; }
static inline Cards suits_on(Cards cards, int suits) {
    return (cards << 13 * suits | cards >> (52 - 13 * suits)) & ALL_CARDS;
}

static inline Cards same_rank(int card) { return ACES << card % 13; }

static inline Cards in_runs(Cards cards) {
    Cards middles = cards & above(cards) & below(cards);
    return middles | middles << 1 | middles >> 1;
}

// The ranks of which there are three cards or four, as a mask of clubs.
static inline Cards set_ranks(Cards cards) {
    Cards c = cards, d = cards >> 13, h = cards >> 26, s = cards >> 39;
    return ((c & d & (h | s)) | (h & s & (c | d))) & CLUBS;
}

static inline Cards in_sets(Cards cards) { return cards & set_ranks(cards) * ACES; }

// Every card, held or not, that makes a meld with two other held cards.
static inline Cards melding_with(Cards held) {
    Cards up = above(held), down = below(held);
    Cards a = suits_on(held, 1), b = suits_on(held, 2), c = suits_on(held, 3);
    return (up & down) | above(held & up) | below(held & down) | (a & (b | c)) | (b & c);
}
