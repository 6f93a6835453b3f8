// The critic, for luck.c: a network that looks at a discard as a strong bot would, from what the
// seat knows. Its opinions are more traits for a policy model, which learns whose it shares.
#pragma once

#include "luck_policy.h"

enum { SITUATION = 34, PROSPECTS = 68, PLACINGS = 6 };
enum { FACTS = SITUATION + DISCARD_TRAITS + PROSPECTS + PLACINGS, WIDE = 64, NARROW = 32 };

// A layer's last row is its bias. The output is the opinions of playing on, and then of knocking.
typedef struct {
    float first[FACTS + 1][WIDE], second[WIDE + 1][NARROW], last[NARROW + 1][2 * OPINIONS];
} Critic;

// For each card, the chance that it would meld in the other hand, that it comes to me next turn
// from the stock or as a discard, and that two cards come which meld with it. `deadwood` is a rough
// measure of the other hand's.
typedef struct {
    float wanted[52], drawn[52], thrown[52], room[52], deadwood;
} Reading;

// A choice of discard. Each of `cards` has a row of `facts`, and the deadwood that it leaves.
typedef struct {
    Cards cards;
    int deadwood[11];
    float situation[SITUATION], facts[11][FACTS - SITUATION];
} Dilemma;

static inline float exponential(float x) { return x > 0 ? 1 / decay(-x) : decay(x); }
static inline Cards two_from(Cards cards) { return above(above(cards)) | below(below(cards)); }

// A seat's discard, counted back from its latest, or no card if there was none.
static inline Cards thrown_card(const Signs *signs, int ago) {
    return bit(signs->latest >> 6 * ago & 63) >> 1;
}

static inline int thrown_value(const Signs *signs, int ago) {
    return thrown_card(signs, ago) ? top_value(thrown_card(signs, ago)) : 10;
}

typedef float BySuit[4][17];  // a chance for each card, with two zeros at each end of a suit

// The chances of the six pairs that could meld with a card.
static inline void pairs_for(BySuit chances, int suit, int rank, float pairs[6]) {
    const float *at = &chances[suit][rank + 2];
    float a = chances[(suit + 1) % 4][rank + 2], b = chances[(suit + 2) % 4][rank + 2];
    float c = chances[(suit + 3) % 4][rank + 2];
    float found[] = {a * b, a * c, b * c, at[-2] * at[-1], at[-1] * at[1], at[1] * at[2]};
    memcpy(pairs, found, sizeof found);
}

// A logistic model of the other hand, like that of the sample bot `expert`.
static void read_hand(const View *view, const Signs *signs, Cards held, Reading *reading) {
    Cards known = view->known, possible = view->unseen | known, alive = melding_with(possible);
    Cards refused = (signs->thrown | signs->declined) & ~known, fits = melding_with(known);
    int last = thrown_value(signs, 0), before = thrown_value(signs, 1), hidden = 10 - count(known);
    float turns = count(signs->thrown) * 0.1f, total = 0, size = count(view->unseen);
    BySuit holds = {0}, comes = {0};
    EACH(card, view->unseen) {
        int id = lowest(card), worth = card_value(id);
        Cards set = same_rank(id) ^ card, next = above(card) | below(card), apart = two_from(card);
        float wants = 0.54f * !!(alive & card) + 1.93f * !!(fits & card) + 1.47f * !!(set & known) +
                      1.41f * !!(next & known) + 1.04f * !!(apart & known) +
                      turns * (0.175f * count(set & possible) + 0.158f * count(next & possible));
        float spurns = 0.93f * !!(set & refused) + 0.59f * count(next & refused) +
                       0.3f * count(apart & refused) + 0.048f * worth * turns +
                       0.19f * ((worth > last) + (worth > before));
        total += holds[id / 13][id % 13 + 2] = exponential(wants - spurns);
    }
    float scale = hidden / total * size / most(size - hidden, 1);
    reading->deadwood = 0;
    EACH(card, possible) {
        int id = lowest(card);
        float *chance = &holds[id / 13][id % 13 + 2];
        *chance = card & known ? 1 : scale * *chance / (1 + scale * *chance);
    }
    EACH(card, view->unseen | held) {
        int id = lowest(card), worth = card_value(id);
        float chance = holds[id / 13][id % 13 + 2], useless = 1, pairs[6];
        pairs_for(holds, id / 13, id % 13, pairs);
        for (int i = 0; i < 6; i++) useless *= 1 - pairs[i];
        reading->wanted[id] = 1 - useless;
        if (card & held) continue;
        float spare = least(most(worth - (last + before) * 0.5f + 5, 0.5f), 5) * 0.2f;
        reading->drawn[id] = (1 - chance) / (view->stock + 4);
        reading->thrown[id] = reading->drawn[id] * useless * spare;
        reading->deadwood += chance * useless * worth;
        comes[id / 13][id % 13 + 2] = reading->drawn[id] + reading->thrown[id];
    }
    EACH(card, held) {
        int id = lowest(card);
        float pairs[6];
        pairs_for(comes, id / 13, id % 13, pairs);
        reading->room[id] = pairs[0] + pairs[1] + pairs[2] + pairs[3] + pairs[4] + pairs[5];
    }
}

// What may become of the ten cards that are `kept`, and what `card` may do for the other hand.
static void prospects(const View *view, const Signs *signs, const Reading *reading, Cards kept,
                      Cards card, float *row) {
    Cards loose = loose_cards(kept), melded = kept ^ loose, links = joining(melded);
    int deadwood = value(loose), size = count(loose), top = top_value(loose);
    float hopes[52], by_size[6] = {0}, by_deadwood[5] = {0};
    float outs = 0, melds = 0, gain = 0, passed = 0, later = 0, baited = 0, links_held = 0;
    EACH(each, loose) hopes[lowest(each)] = 0;
    EACH(out, melding_with(kept) & view->unseen) {
        int id = lowest(out);
        Cards left = loose_cards(kept | out);
        int remaining = count(left) - !!left, after = value(left) - top_value(left);
        float chance = reading->drawn[id] + reading->thrown[id], helps = remaining < size;
        outs += chance * helps, melds += chance * (remaining < size - 1);
        gain += chance * (deadwood - after), passed += reading->thrown[id] * helps;
        by_size[remaining < 5 ? remaining : 5] += 6 * chance;
        by_deadwood[(after > 2) + (after > 4) + (after > 7) + (after > view->limit)] += 5 * chance;
        later += chance * count(melding_with(kept | out) & view->unseen & ~out) * (remaining < 5);
        baited += out & near(card) ? reading->thrown[id] : 0;
        links_held += out & links ? 1 - reading->drawn[id] * (view->stock + 4) : 0;
        EACH(each, loose & ~left) hopes[lowest(each)] += chance;
    }
    float stuck = 0, stuck_value = 0, worst[3] = {0}, room = 0, laid_off = 0, risk = 0, safest = 1;
    EACH(each, loose) {
        int id = lowest(each), worth = card_value(id);
        float stays = decay(-6 * hopes[id]), burden = stays * worth, wanted = reading->wanted[id];
        stuck += stays, stuck_value += burden, room += reading->room[id];
        laid_off += wanted * worth, risk += wanted * stays;
        safest = least(safest, wanted + 1 - stays);
        for (int i = 0; i < 3; i++) {
            float higher = most(worst[i], burden);
            burden = least(worst[i], burden), worst[i] = higher;
        }
    }
    Cards set = same_rank(lowest(card)) ^ card, next = above(card) | below(card);
    Cards apart = two_from(card), tops = loose & worth_at_least(top), rest = loose ^ (tops & -tops);
    float found[] = {
        reading->wanted[lowest(card)] * 3, reading->room[lowest(card)] * 30, top_value(card) * 0.1f,
        count(set & signs->thrown), count(next & signs->thrown), count(apart & signs->thrown),
        count(set & signs->declined), count(next & signs->declined), count(apart & signs->declined),
        count(set & view->known), count(next & view->known), count(apart & view->known),
        !!(card & melding_with(view->known | view->unseen)), !!(card & links),
        deadwood * 0.05f, least(deadwood, 11) * 0.2f, least(deadwood - top, 11) * 0.2f,
        deadwood <= view->limit, deadwood < 2, deadwood < 3, deadwood < 4, deadwood < 6,
        top * 0.2f, top_value(rest) * 0.2f, size * 0.33f, size < 2, size < 3, size < 4, size < 5,
        count(loose & ACES), count(loose & ~worth_at_least(3)), count(loose & ~worth_at_least(5)),
        outs * 4, melds * 5, gain * 0.33f, passed * 8, later, baited * 10, links_held,
        by_size[0], by_size[1], by_size[2], by_size[3], by_size[4], by_size[5],
        by_deadwood[0], by_deadwood[1], by_deadwood[2], by_deadwood[3], by_deadwood[4],
        stuck * 0.5f, stuck_value * 0.07f, worst[0] * 0.2f, worst[1] * 0.2f, worst[2] * 0.2f,
        room * 30, laid_off * 0.2f, risk, safest, count(links & view->unseen) * 0.5f,
        count(links & view->known), count(melding_with(loose) & view->known),
        count(melding_with(loose) & view->unseen) * 0.25f, count(melded & near(loose)) * 0.33f,
        count(loose & melding_with(kept)), count(loose & (above(loose) | below(loose))) * 0.5f,
        count(loose & ~melding_with(view->unseen | loose)), value(loose & near(view->known)) * 0.1f,
    };
    _Static_assert(sizeof found == PROSPECTS * sizeof(float), "PROSPECTS is wrong");
    memcpy(row, found, sizeof found);
}

// The discards that a strong bot may think of: those that break no meld, but for the lowest cards
// of a poor hand. If it has gin, there is nothing to think about.
static void list_discards(Cards held, Cards loose, Cards taken, Dilemma *dilemma) {
    int best, *deadwood = dilemma->deadwood;
    Cards allowed = held & ~taken, bests = best_discards(held, allowed, &best);
    int worst = count(loose) > 5 && best + 6 < value(loose) ? best + 6 : value(loose);
    dilemma->cards = 0;
    EACH(card, best ? allowed : bests & -bests) {
        *deadwood = least_deadwood(held ^ card);
        if (*deadwood <= worst || card & bests) dilemma->cards |= card, deadwood++;
    }
}

// Fills in the rest of a dilemma whose discards are listed. `both` are ordered as in the step.
static void find_facts(const Step *step, bool turned, const View *view, const Signs *both,
                       Cards held, Cards loose, Cards drawn, Dilemma *dilemma) {
    const Signs *signs = &both[!turned];
    const Habits *habits = &step->habits[!turned];
    Reading reading;
    read_hand(view, signs, held, &reading);
    float traits[11][DISCARD_TRAITS], costs[11], lowest_thrown = 10, best = 100;
    discard_traits(view, held, loose, dilemma->cards, drawn, traits);
    int place = 0;
    EACH(card, dilemma->cards) {
        float *row = dilemma->facts[place];
        best = least(best, dilemma->deadwood[place]);
        memcpy(row, traits[place], sizeof *traits);
        prospects(view, signs, &reading, held ^ card, card, row + DISCARD_TRAITS);
        int outs = count(melding_with(loose & ~card) & view->unseen);
        costs[place] = dilemma->deadwood[place] - 3 * outs + 8 * reading.wanted[lowest(card)];
        place++;
    }
    // How each discard is placed by a rule of thumb, and among the cards that were lately thrown.
    int size = place;
    place = 0;
    EACH(card, dilemma->cards) {
        float better = 0, lately = 0;
        for (int i = 0; i < size; i++) better += costs[i] < costs[place] + 1e-3f * (i < place);
        for (int i = 0; i < 3; i++) lately += !!(card & near(thrown_card(signs, i))) / (i + 1.f);
        float placings[PLACINGS] = {
            better < 1, better * 0.3f, better > 3, lately, !!(card & near(both[turned].thrown)),
            !!(card & near(held & view->shown)),
        };
        memcpy(dilemma->facts[place++] + DISCARD_TRAITS + PROSPECTS, placings, sizeof placings);
    }
    EACH(card, signs->thrown) lowest_thrown = least(lowest_thrown, top_value(card));
    float needs[2] = {view->needs[0] * 0.01f, view->needs[1] * 0.01f}, stock = view->stock;
    float hands = step->hand_number + 1, waits = habits->waits + 0.5f * habits->gins;
    float situation[] = {
        stock * 0.1f, most(12 - stock, 0) * 0.1f, most(stock - 22, 0) * 0.2f, stock < 3, stock < 5,
        least(count(view->known), 4), count(signs->thrown) * 0.1f, thrown_value(signs, 0) * 0.1f,
        thrown_value(signs, 1) * 0.1f, thrown_value(signs, 2) * 0.1f, lowest_thrown * 0.1f,
        reading.deadwood * 0.05f, least(view->limit, 15) * 0.1f, least(best, 14) * 0.1f,
        least(needs[0], 1.5f), least(needs[1], 1.5f), least(needs[0], 0.3f) * 3,
        least(needs[1], 0.3f) * 3, least(needs[0], 0.1f) * 10, least(needs[1], 0.1f) * 10,
        (needs[0] - needs[1]) / (needs[0] + needs[1] + 0.2f), needs[0] < 0.285f,
        count(view->unseen & ~worth_at_least(4)) * 0.2f, count(held & view->shown) * 0.5f,
        (waits + 0.3f) / (waits + habits->knocks + 1), 1 / hands, habits->knocks / hands,
        habits->late_knocks / hands, habits->gins / hands, habits->waits / hands,
        habits->knocks > 0, habits->late_knocks > 0, habits->waits > 0, view->stock % 2,
    };
    _Static_assert(sizeof situation == sizeof dilemma->situation, "SITUATION is wrong");
    memcpy(dilemma->situation, situation, sizeof situation);
}

// Adds inputs times weights to `sums`, a few at a time so that those stay in registers.
static inline void add_products(const float *inputs, int size, const float *weights, int width,
                                float *restrict sums) {
    int used[FACTS], many = 0;
    for (int i = 0; i < size; i++) used[many] = i, many += inputs[i] != 0;
    enum { FEW = 32 };
    int few = width < FEW ? width : FEW;
    for (int from = 0; from < width; from += few) {
        float some[FEW];
        memcpy(some, sums + from, few * sizeof *some);
        for (int i = 0; i < many; i++) {
            const float *row = weights + used[i] * width + from, input = inputs[used[i]];
            for (int j = 0; j < few; j++) some[j] += input * row[j];
        }
        memcpy(sums + from, some, few * sizeof *some);
    }
}

// Writes the traits of playing on after each discard, and of knocking with it where that is legal.
static void criticise(const Critic *critic, const View *view, Cards held, const Dilemma *dilemma,
                      Subtleties (*rows)[2]) {
    float shared[WIDE];
    memcpy(shared, critic->first[FACTS], sizeof shared);
    add_products(dilemma->situation, SITUATION, *critic->first, WIDE, shared);
    int place = 0;
    EACH(card, dilemma->cards) {
        float wide[WIDE], narrow[NARROW], opinions[2 * OPINIONS];
        const float *facts = dilemma->facts[place];
        memcpy(wide, shared, sizeof wide);
        memcpy(narrow, critic->second[WIDE], sizeof narrow);
        memcpy(opinions, critic->last[NARROW], sizeof opinions);
        add_products(facts, FACTS - SITUATION, critic->first[SITUATION], WIDE, wide);
        for (int i = 0; i < WIDE; i++) wide[i] = most(wide[i], 0);
        add_products(wide, WIDE, *critic->second, NARROW, narrow);
        for (int i = 0; i < NARROW; i++) narrow[i] = most(narrow[i], 0);
        add_products(narrow, NARROW, *critic->last, 2 * OPINIONS, opinions);

        Subtleties *plays = &rows[place][0], *knocks = &rows[place][1];
        *plays = (Subtleties){0};
        memcpy(plays->discard, facts, sizeof plays->discard);
        memcpy(plays->playing, opinions, sizeof plays->playing);
        int deadwood = dilemma->deadwood[place++];
        if (deadwood > view->limit) continue;
        *knocks = *plays;
        memcpy(knocks->knocking, opinions + OPINIONS, sizeof knocks->knocking);
        Cards left = loose_cards(held ^ card);
        int outs = count(gin_cards(held ^ card, left) & view->unseen);
        knock_traits(view, view->stock, deadwood, count(left), outs, knocks->knock);
    }
}
