// A model of a bot's choices, for luck.c. An option's log odds are a weighted sum of its traits,
// and arena/analysis/policy_model.py learns the weights.
#pragma once

#include "hand.h"

enum { DISCARD_TRAITS = 36, TAKE_TRAITS = 16, KNOCK_TRAITS = 12, STYLES = 6, OPINIONS = 8 };

// trajectory.py describes the fields of these three.
typedef struct {
    Cards thrown, declined;
    uint64_t latest;
} Signs;

typedef struct {
    int64_t knocks, late_knocks, gins, waits;
} Habits;

typedef struct {
    int64_t move, hand_number, seat;
    Cards card, held, other, stock, shown;
    int64_t knock_limit, multiplier, needed, other_needs;
    Habits habits[2];  // the seat's own, and then the other's
    Signs signs[2];
} Step;

// A weight for each trait, and then a summary of the bot's style.
typedef struct {
    float discard[DISCARD_TRAITS], take[TAKE_TRAITS], knock[KNOCK_TRAITS], style[STYLES];
} PolicyModel;

// The traits of a discard with or without a knock, which include the opinions of luck_critic.h.
typedef struct {
    float discard[DISCARD_TRAITS], playing[OPINIONS], knocking[OPINIONS], knock[KNOCK_TRAITS];
} Subtleties;

// A bot's two models. `subtlety`, from 0 to 1, is how far the second one foretells its discards.
typedef struct {
    PolicyModel plain;
    Subtleties subtle;
    float subtlety;
} Models;

// What a seat knows as it chooses. `known` are the opponent's cards that came from the pile.
typedef struct {
    Cards unseen, known, pile, shown;
    int stock, limit;
    float nearly_won, nearly_lost, needs[2];
} View;

#define EACH(card, cards) \
    for (Cards rest = (cards), card; card = rest & -rest, rest; rest ^= card)

static inline float least(float a, float b) { return a < b ? a : b; }
static inline float most(float a, float b) { return a > b ? a : b; }

// Close to exp(x), for x up to 0.
static inline float decay(float x) {
    x = 1 + most(x, -20) / 64;
    for (int i = 0; i < 6; i++) x *= x;
    return x;
}

static inline float logistic(float x) {
    return x > 0 ? 1 / (1 + decay(-x)) : 1 - 1 / (1 + decay(x));
}

// An option with under a twentieth of the likeliest one's chance is not worth following.
static inline float pruned(float odds) { return odds * least(most(odds * 20 - 1, 0), 1); }

static inline float yes_or_no(float log_odds) {
    float rarer = pruned(decay(least(log_odds, -log_odds)));
    return (log_odds > 0 ? 1 : rarer) / (1 + rarer);
}

// It keeps four sums, so that the compiler may use vectors.
static inline float dot(const float *a, const float *b, int size) {
    float sums[4] = {0};
    for (int i = 0; i < size; i += 4) {
        for (int j = 0; j < 4; j++) sums[j] += a[i + j] * b[i + j];
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
}

static inline Cards ranks(Cards cards) {
    return (cards | cards >> 13 | cards >> 26 | cards >> 39) & CLUBS;
}

static inline int top_value(Cards cards) {
    int rank = 63 - __builtin_clzll(ranks(cards) << 1 | 1);
    return rank < 10 ? rank : 10;
}

static inline Cards near(Cards cards) { return ranks(cards) * ACES | above(cards) | below(cards); }
static inline Cards joining(Cards melded) { return melding_with(melded) & ~melded; }

// Roughly the cards that would give a hand gin.
static inline Cards gin_cards(Cards held, Cards loose) {
    return count(loose) < 2 ? joining(held ^ loose) : count(loose) < 4 ? melding_with(loose) : 0;
}

static inline Cards loose_with(Cards held, Cards loose, Cards card) {
    return card & melding_with(held) ? loose_cards(held | card) : loose | card;
}

// The two cards below a card and the two above it, as four bits. Some may be of another suit.
static inline unsigned beside(Cards cards, unsigned id) {
    unsigned five = (unsigned)(cards << 2 >> id);
    return (five & 3) | (five >> 1 & 12);
}

// How many runs a card makes with one from each of two results of `beside`.
static inline int runs(unsigned a, unsigned b) { return count((a & b >> 1) | (b & a >> 1)); }

static View view_of(const Step *step, bool turned, Cards stock, Cards held, Cards other,
                    Cards shown) {
    float nearly[2] = {most(1 - step->needed / 40.f, 0), most(1 - step->other_needs / 40.f, 0)};
    float needs[2] = {most(step->needed, 0), most(step->other_needs, 0)}, times = step->multiplier;
    Cards pile = ALL_CARDS & ~(stock | held | other);
    return (View){stock | (other & ~shown), other & shown, pile, shown, count(stock),
                  (int)step->knock_limit, nearly[turned], nearly[!turned],
                  {needs[turned] / times, needs[!turned] / times}};
}

// Writes a row for each of `spare`. `outs` and `hopes` count unseen cards that would meld a card,
// `danger` the melds that it may give the opponent, and `room` those that two unseen cards would
// make with it. The first four traits are also part of a style.
static void discard_traits(const View *view, Cards held, Cards loose, Cards spare, Cards drawn,
                           float (*restrict rows)[DISCARD_TRAITS]) {
    int top = top_value(spare), excess = value(loose) - view->limit + 6 * (count(held) < 11);
    Cards tops = spare & worth_at_least(top), near_theirs = near(view->known);
    Cards links = joining(held ^ loose) & view->unseen, linked = above(links) | below(links);
    float ready = excess <= top, early = view->stock / 15.f - 1, few = count(loose) < 6, place = 0;
    EACH(card, spare) {
        unsigned id = lowest(card), rank = id % 13, suit = beside(CLUBS, rank);
        int worth = rank < 9 ? rank + 1 : 10;
        Cards set = ACES << rank ^ card;
        unsigned own = beside(loose, id) & suit, unseen = beside(view->unseen, id) & suit;
        unsigned known = beside(view->known, id) & suit;
        int owns = count(loose & set), unseens = count(view->unseen & set);
        int knowns = count(view->known & set);
        float hopes = runs(own, unseen) + owns * unseens, lower = (worth - top) * 0.5f;
        float outs = count((own << 1 | own >> 1) & unseen) + owns * unseens;
        float danger = runs(known, known | unseen) + knowns * unseens + knowns / 2;
        float run_room = runs(unseen, unseen), set_room = unseens * (unseens - 1) >> 1;
        float room = (run_room + set_room) * 0.5f, high = worth * 0.2f - 1, is_top = worth == top;
        float traits[DISCARD_TRAITS] = {
            is_top, lower, hopes, danger,
            count(loose & (CLUBS & CLUBS << worth) * ACES) * (worth < 10), card == drawn,
            // Ways to break a tie.
            rank * 0.5f, place++, card == (tops & -tops), tops >> id == 1,
            // What may become of the card.
            !(own & (unseen << 1 | unseen >> 1)) & (owns * unseens == 0), owns * unseens, outs,
            outs * high, hopes * early, owns > 0, count(own & 6), count(own & 9), linked >> id & 1,
            // What the opponent may want.
            runs(known, known) + knowns / 2, near_theirs >> id & 1, run_room, set_room,
            room * early, room * high, count(view->pile & set) > 0,
            count(beside(view->pile, id) & suit & 6),
            // How tastes change as the hand goes on.
            lower * early, lower * few, outs * few, room * few,
            excess <= worth, is_top * ready, lower * ready, hopes * ready, danger * ready,
        };
        memcpy(rows++, traits, sizeof traits);
    }
}

// `idle` is whether the card would stay loose. That trait is also part of a style.
static void take_traits(const View *view, Cards held, Cards loose, Cards card, float *row) {
    Cards after = loose_with(held, loose, card);
    int before = value(loose), with_it = value(after), then = with_it - top_value(after & ~card);
    float idle = !!(after & card), gain = most(before - then, -3) / 3;
    float early = view->stock / 15.f - 1;
    float outs = count(melding_with(after) & ~melding_with(loose) & view->unseen);
    float traits[TAKE_TRAITS] = {
        1, idle, !!(card & melding_with(held)), with_it <= before, with_it < before, then < before,
        gain * idle, gain * !idle, top_value(card) / 3.f * idle, outs * idle, early * idle,
        then <= view->limit && before > view->limit, (before <= view->limit) * idle,
        count(loose) / 3.f * idle, (count(after) == count(loose)) * !idle, then == 0,
    };
    memcpy(row, traits, sizeof traits);
}

static void knock_traits(const View *view, int stock, int deadwood, int loose, int outs,
                         float *row) {
    float margin = deadwood / 2.f - 2.5f, early = stock / 2.f - 10, late = most(10 - stock, 0) / 4;
    float traits[KNOCK_TRAITS] = {
        1, margin, early, margin * early / 4, most(early - 2, 0), late, loose - 2, outs - 2,
        view->nearly_won * 2, view->nearly_lost * 2, view->nearly_won * early / 2,
        count(view->known) / 2.f,
    };
    memcpy(row, traits, sizeof traits);
}

// The loose cards, but for those well below one that is going nowhere, while there are many.
static Cards likely_discards(Cards loose) {
    Cards paired = suits_on(loose, 1) | suits_on(loose, 2) | suits_on(loose, 3);
    Cards single = loose & ~(paired | above(loose) | below(loose));
    return count(loose) < 6 ? loose : loose & worth_at_least(top_value(single) - 3);
}

// The cards that a bot is expected to choose from. A hand with no loose card must break a meld.
static Cards spare_cards(Cards held, Cards loose, Cards taken) {
    int deadwood;
    if (loose & ~taken) return likely_discards(loose & ~taken);
    return best_discards(held, held & ~taken, &deadwood);
}

// The log odds of throwing each of `spare`.
static void discard_odds(const PolicyModel *policy, const View *view, Cards held, Cards loose,
                         Cards spare, Cards drawn, float *odds) {
    float rows[11][DISCARD_TRAITS];
    discard_traits(view, held, loose, spare, drawn, rows);
    for (int i = 0; i < count(spare); i++) {
        odds[i] = dot(rows[i], policy->discard, DISCARD_TRAITS);
    }
}

// Turns log odds into chances.
static void choose(const float *log_odds, int size, float *chances) {
    float best = -1e30f, total = 0;
    for (int i = 0; i < size; i++) best = most(best, log_odds[i]);
    for (int i = 0; i < size; i++) total += chances[i] = pruned(decay(log_odds[i] - best));
    for (int i = 0; i < size; i++) chances[i] /= total;
}
