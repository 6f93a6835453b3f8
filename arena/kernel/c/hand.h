// One hand, from the deal to the showdown, as in referee/gin/hand.py and showdown.py.
#pragma once

#include "melding.h"

// A card's id discards it, and KNOCK plus its id knocks with it.
enum { KNOCK = 52, PASS = 104, TAKE, STOCK, MOVE_COUNT };
enum { FIRST_UPCARD, DRAW, DISCARD, OVER };
enum { KNOCKED = 1, GIN, UNDERCUT, VOID };
enum { NOBODY = -1, NO_CARD = -1, FULL_STOCK = 31, DEAD_STOCK = 2 };

// The fields of the referee's Rules, in the same order.
typedef struct {
    int32_t target, knock_limit, gin_bonus, undercut_bonus, game_bonus, box_bonus, shutout_bonus;
    int32_t layoffs, throw_back, oklahoma, ace_gin_only, sheets;
    int32_t max_turns, max_void_hands, max_hands;
} Rules;

// layout.py repeats these fields, and docs/kernel.md describes them. Pairs are by seat.
typedef struct {
    Cards hands[2], known[2], discarded[2], declined[2], pile;
    uint64_t chance;
    uint8_t stock[FULL_STOCK];
    int8_t stock_size, upcard, drawn, phase, turn, dealer, turns_played, knock_limit, multiplier;
    int8_t knocker;
} Hand;

typedef struct {
    int outcome, winner, points, deadwood[2];
} Showdown;

// A deck is ten cards for seat 0, ten for seat 1, the upcard, and then the stock from the top.
void deal(const Rules *rules, Hand *hand, const uint8_t deck[52], int dealer);

static inline Cards legal_discards(const Rules *rules, const Hand *hand) {
    if (hand->phase != DISCARD) return 0;
    return hand->hands[hand->turn] & ~(rules->throw_back ? 0 : bit(hand->upcard));
}

static inline Cards legal_knocks(const Rules *rules, const Hand *hand) {
    Cards allowed = legal_discards(rules, hand);
    return allowed ? knocking_discards(hand->hands[hand->turn], allowed, hand->knock_limit) : 0;
}

bool is_legal(const Rules *rules, const Hand *hand, int64_t move);

// The move must be legal. The draw that is forced after two passes is made at once.
void play(const Rules *rules, Hand *hand, int move);

// The score of a knock by seat 0, before any doubling. The knock limit is not checked.
Showdown score_knock(const Rules *rules, Cards knocker, Cards defender);

// The score of a hand that is over.
Showdown showdown(const Rules *rules, const Hand *hand);

// What a seat won, or minus what it lost.
static inline int points_for(Showdown end, int seat) {
    return end.winner == seat ? end.points : -end.points;
}
