// Hands follow one another and are scored, as in referee/gin/game.py and scores.py.
#pragma once

#include "hand.h"

enum { MOST_SHEETS = 3 };

// layout.py repeats these fields, and docs/kernel.md describes them.
typedef struct {
    Hand hand;
    uint64_t seed;
    int64_t deals;
    Cards last_hands[2];
    int32_t scores[MOST_SHEETS][2], hands_won[MOST_SHEETS][2], hand_number, void_streak;
    int32_t last_points[2], last_deadwood[2], last_scores[2];
    int8_t last_outcome, last_knocker, last_winner;
    uint8_t deck[52];
} Game;

// Starts at 0-0, with the given deck or, if that is NULL, with the next one from the game's seed.
void start_game(const Rules *rules, Game *game, const uint8_t *deck);

// Scores the hand, which must be over, and returns whether the game is over too.
bool score_hand(const Rules *rules, Game *game);

// Goes on to the next hand, once the last one has been scored.
void next_hand(const Rules *rules, Game *game);

// The seat that leads on more sheets, or NOBODY.
int leader(const Game *game);
