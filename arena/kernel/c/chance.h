// Random numbers, from SplitMix64 (Steele, Lea and Flood, 2014). Its whole state is one integer.
#pragma once

#include "platform.h"

#define GOLDEN_STEP UINT64_C(0x9E3779B97F4A7C15)

static inline uint64_t next_random(uint64_t *state) {
    uint64_t z = *state += GOLDEN_STEP;
    z = (z ^ z >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ z >> 27) * UINT64_C(0x94D049BB133111EB);
    return z ^ z >> 31;
}

// The seed of one of many independent streams, such as a row's or a deal's.
static inline uint64_t mix(uint64_t seed, uint64_t stream) {
    seed += stream * GOLDEN_STEP;
    return next_random(&seed);
}

// From 0 to bound - 1. No result's chance is off by more than 1 in 2^32.
static inline int random_below(uint64_t *state, int bound) {
    return (int)((next_random(state) >> 32) * (uint64_t)bound >> 32);
}

static inline void shuffle(uint8_t *cards, int size, uint64_t *state) {
    for (int last = size - 1; last > 0; last--) {
        int chosen = random_below(state, last + 1);
        uint8_t card = cards[chosen];
        cards[chosen] = cards[last];
        cards[last] = card;
    }
}
