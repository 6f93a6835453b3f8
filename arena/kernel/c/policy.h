// The built-in player. policy.py describes its parameters.
#pragma once

#include "hand.h"

typedef struct {
    int32_t knock_deadwood, knock_stock;
    int32_t near_meld, danger;  // in thousandths of a point
    int32_t take_any_meld, take_low;
    int32_t randomness;  // in millionths
} Policy;

// The move of the seat in turn, in a hand that is not over. The same hand gives the same move.
int policy_move(const Rules *rules, const Hand *hand, const Policy *policy);

// Plays until the hand is over.
void play_out(const Rules *rules, Hand *hand, const Policy *seat_0, const Policy *seat_1);
