// A world is one way in which the cards that a seat cannot see might lie.
#pragma once

#include "hand.h"

// chances[i][k] is the chance that the opponent holds the unseen card number i, counted in order
// of id, given that it holds k of the unseen cards from that one on. sampling.py works them out.
typedef double Chances[11];

// Deals afresh all that the seat in turn cannot see. It reads none of what was there before.
void sample_world(Hand *hand, const Chances *chances, uint64_t seed);
