// What the network behind the luck adjustment is told of two hands and the stock, for luck.c.
#pragma once

#include "luck_policy.h"

enum { INPUTS = 176, MEASURES = 12, MAIN_MEASURES = 8, KNOCK_TABLE = 16 };

// One seat during one step; it is `turned` if the step is the other seat's. `knocks` is its chance
// of knocking next turn with each deadwood, and `knocks_with` is the most deadwood that it is
// expected to knock with next turn, soon, and later.
typedef struct {
    const Models *models;
    const PolicyModel *policy;
    int seat;
    bool turned;
    float knocks[KNOCK_TABLE], knocks_with[3];
} Player;

// An out is a card that would meld. `deadwood` and `measures` are of the hand that would follow.
typedef struct {
    Cards card;
    int deadwood;
    float measures[MEASURES - 4];
} Out;

// Ten cards, with all that can be known about them without the other hand.
typedef struct {
    const Player *player;
    Cards held, loose, fitting, joining, near, spare;
    float odds[11], next[11];  // for each spare card: its log odds and its chance of going next
    float thrown, outs_lost;   // the value and the outs that its next discard will take with it
    int lowest_sums[3];  // of its two, three and four lowest loose cards
    int outs;
    Out out[42];
} Side;

static Player player_of(const Step *step, const Models *policies, bool turned) {
    int seat = (int)step->seat ^ turned;
    Player player = {&policies[seat], &policies[seat].plain, seat, turned, {1}, {0}};
    Cards other = turned ? step->held : step->other;
    View view = view_of(step, turned, step->stock, 0, other, step->shown);
    for (int when = 0; when < 3; when++) {
        float row[KNOCK_TRAITS], odds[2];  // the log odds are linear in the deadwood
        for (int deadwood = 0; deadwood < 2; deadwood++) {
            knock_traits(&view, most(view.stock - 2 - when * (2 + when), 2), deadwood, 2, 2, row);
            odds[deadwood] = dot(row, player.policy->knock, KNOCK_TRAITS);
        }
        for (int deadwood = 1; deadwood < KNOCK_TABLE && deadwood <= view.limit; deadwood++) {
            float knocks = logistic(odds[0] + deadwood * (odds[1] - odds[0]));
            player.knocks_with[when] += knocks;
            if (!when) player.knocks[deadwood] = knocks;
        }
    }
    return player;
}

static inline float knock_chance(const Player *player, int deadwood) {
    return deadwood < KNOCK_TABLE ? player->knocks[deadwood] : 0;
}

// The values of the two, three and four lowest cards, counted a point at a time.
static void sum_lowest(Cards cards, int sums[3]) {
    sums[0] = sums[1] = sums[2] = 0;
    for (int rank = 0, lower = 0; rank < 10 && lower < 4; lower += count(cards & ACES << rank++)) {
        for (int i = 0; i < 3; i++) {
            int wanted = count(cards) < i + 2 ? count(cards) : i + 2;
            sums[i] += wanted > lower ? wanted - lower : 0;
        }
    }
}

// Fills in a side of which `spare` and `odds` are set. Only `live` cards may come to it.
static void study(Side *side, const Player *player, Cards held, Cards loose, Cards stock,
                  Cards live) {
    int size = count(loose), deadwood = value(loose), place = 0;
    side->player = player, side->held = held, side->loose = loose, side->near = near(loose);
    side->fitting = melding_with(held), side->joining = joining(held ^ loose);
    side->thrown = side->outs_lost = side->outs = 0;
    sum_lowest(loose, side->lowest_sums);
    choose(side->odds, count(side->spare), side->next);
    EACH(card, side->spare) {
        float next = side->next[place++];
        if (!next) continue;
        side->thrown += next * top_value(card);
        side->outs_lost += next * count(melding_with(loose) & ~melding_with(loose ^ card) & stock);
    }
    EACH(card, side->fitting & live) {
        Cards after = loose_cards(held | card), throws = after;
        if (after & card) continue;
        if (count(after) < 5) {  // near gin, a pair is worth keeping
            Cards idle = after & ~melding_with(after | (melding_with(after) & stock));
            if (idle) throws = idle;
        }
        throws &= worth_at_least(top_value(throws));
        Cards kept = after & ~(throws & -throws), hand = (held | card) ^ after ^ kept;
        int left = value(after) - top_value(after), remaining = count(kept);
        side->out[side->outs++] = (Out){card, left, {
            1, (deadwood - left) * 0.1f, (size - remaining) * 0.5f, remaining < 3, remaining < 5,
            most(1 - most(left - player->knocks_with[1], 0) * 0.08f, 0),
            count(gin_cards(hand, kept) & stock) * 0.5f, count(melding_with(hand) & stock) * 0.25f,
        }};
    }
}

// Writes half of the inputs: one hand, and what the stock and the other hand could do for it.
static void describe(const Side *me, const Side *them, Cards stock, float *inputs) {
    const Player *player = me->player;
    Cards loose = me->loose, theirs = them->loose, wanted = 0;
    int deadwood = value(loose), size = count(loose), top = top_value(loose), left = count(stock);
    int defence = value(theirs & ~me->joining);
    Cards they_keep = them->near | them->fitting | ~worth_at_least(top_value(theirs));
    float per_card = 10.f / left, contested = 0;

    // What the outs would bring, by the way in which they may come.
    float drawn[MEASURES] = {0}, next[MEASURES] = {0};
    float passed_on[MAIN_MEASURES] = {0}, soon[MAIN_MEASURES] = {0};
    for (const Out *out = me->out; out < me->out + me->outs; out++) {
        Cards card = out->card;
        float knocks = knock_chance(player, out->deadwood), measures[MEASURES] = {
            !out->deadwood, knocks, out->deadwood && out->deadwood >= defence ? knocks : 0,
            knocks * least(defence, 30) * 0.05f,
        };
        memcpy(measures + 4, out->measures, sizeof out->measures);
        wanted |= card;
        if (card & stock) {
            float passed = card & they_keep ? 0 : per_card;
            for (int m = 0; m < MEASURES; m++) drawn[m] += per_card * measures[m];
            for (int m = 0; m < MAIN_MEASURES; m++) passed_on[m] += passed * measures[m];
            contested += card & them->fitting ? per_card * out->measures[2] : 0;
        } else if (card & them->spare) {
            int place = count(them->spare & (card - 1));
            float turns = 0.5f;  // until it is thrown
            for (int i = 0; i < count(them->spare); i++) {
                turns += least(most(0.5f + (them->odds[i] - them->odds[place]) * 0.2f, 0), 1);
            }
            float later = (top_value(card) + 2) * 0.08f / turns;
            for (int m = 0; m < MEASURES; m++) next[m] += them->next[place] * measures[m];
            for (int m = 0; m < MAIN_MEASURES; m++) soon[m] += later * measures[m];
        }
    }

    // What the other cards of the stock would bring, by replacing the highest loose card.
    Cards lower = stock & ~wanted & ~worth_at_least(top);
    float saved = count(lower) * top - value(lower), knocks = 0, undercut = 0;
    for (int worth = 1; worth <= top && deadwood - top + worth < KNOCK_TABLE; worth++) {
        Cards cards = worth < top ? lower & ACES << (worth - 1) : stock & ~wanted & ~lower;
        float knocking = count(cards) * player->knocks[deadwood - top + worth];
        knocks += knocking;
        undercut += deadwood - top + worth >= defence ? knocking : 0;
    }

    Cards completing = melding_with(loose) & stock;
    Cards idle = loose & ~melding_with(loose | completing);
    Cards tops = loose & worth_at_least(top), kept = loose ^ (tops & -tops);
    Cards hopeful = melding_with(stock), middles = above(stock) & below(stock);
    Cards plentiful = set_ranks(stock) * ACES;
    int room = count(kept & hopeful) + count(kept & middles) + count(kept & plentiful);
    float hand[] = {
        left, per_card, player->knocks_with[0], player->knocks_with[1], player->knocks_with[2],
        deadwood, least(deadwood, 12), least(deadwood - top, 14), knock_chance(player, deadwood),
        least(most(defence - deadwood, -3), 6), defence, top, top_value(kept),
        size, size < 2, size < 3, size < 4, size < 5, count(idle), value(idle),
        count(me->near & stock) * per_card, count(wanted & theirs), contested,
        me->thrown, me->outs_lost * per_card, room * per_card, count(idle & ~hopeful),
        saved * per_card, knocks * per_card, undercut * per_card,
        // Low cards are the ones that it will still have when it knocks.
        count(loose & ACES), count(loose & ~worth_at_least(3)), count(loose & ~worth_at_least(4)),
        count(loose & ~worth_at_least(6)), count(loose & worth_at_least(10)),
        me->lowest_sums[0], me->lowest_sums[1], me->lowest_sums[2],
        count(completing & ~worth_at_least(top - 1)) * per_card,
        count(completing & ~worth_at_least(6)) * per_card, count(me->joining & stock) * per_card,
        count(stock & ~worth_at_least(4)) * per_card,
    };
    struct {
        float drawn[MEASURES], next[MEASURES], passed_on[MAIN_MEASURES], soon[MAIN_MEASURES];
        float hand[sizeof hand / sizeof *hand], style[STYLES];
    } *half = (void *)inputs;
    _Static_assert(2 * sizeof *half == INPUTS * sizeof(float), "INPUTS is wrong");
    memcpy(half->drawn, drawn, sizeof drawn);
    memcpy(half->next, next, sizeof next);
    memcpy(half->passed_on, passed_on, sizeof passed_on);
    memcpy(half->soon, soon, sizeof soon);
    memcpy(half->hand, hand, sizeof hand);
    memcpy(half->style, player->policy->style, sizeof half->style);
}
