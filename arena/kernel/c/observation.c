// Games as numbers, exactly as arena/training/encoding.py gives them.
// Each call takes the `size` rows to describe, and the seat that looks at each of them.
#include "game.h"

enum { PLANES = 10, NUMBERS = 16, OBSERVATION_SIZE = 52 * PLANES + NUMBERS, HIDDEN_SIZE = 104 };

// Copying four cards at a time from a table is several times faster than testing each bit.
#define FOUR_BITS(n) {(n) & 1, (n) >> 1 & 1, (n) >> 2 & 1, (n) >> 3 & 1}
#define FOUR_ROWS(n) FOUR_BITS(n), FOUR_BITS(n + 1), FOUR_BITS(n + 2), FOUR_BITS(n + 3)
static const float AS_FLOATS[16][4] = {FOUR_ROWS(0), FOUR_ROWS(4), FOUR_ROWS(8), FOUR_ROWS(12)};
static const bool AS_BOOLS[16][4] = {FOUR_ROWS(0), FOUR_ROWS(4), FOUR_ROWS(8), FOUR_ROWS(12)};

static inline void write_plane(float *out, Cards cards) {
    for (int i = 0; i < 52; i += 4) memcpy(out + i, AS_FLOATS[cards >> i & 15], sizeof *AS_FLOATS);
}

static inline void write_moves(bool *out, Cards cards) {
    for (int i = 0; i < 52; i += 4) memcpy(out + i, AS_BOOLS[cards >> i & 15], sizeof *AS_BOOLS);
}

static inline float fraction(int part, int whole) {
    return part < whole ? (float)((double)part / whole) : 1;
}

// A seat with no move to make is shown no phase.
static inline int phase_for(const Hand *hand, int seat) {
    return seat == hand->turn ? hand->phase : OVER;
}

static void observe(const Rules *rules, const Game *game, int seat, float *out) {
    const Hand *hand = &game->hand;
    int phase = phase_for(hand, seat);
    Cards held = hand->hands[seat], melding = melding_with(held);
    Cards upcard = phase == FIRST_UPCARD || phase == DRAW ? bit(hand->upcard) : 0;
    const Cards planes[PLANES] = {
        held,
        held & melding,
        upcard,
        phase == DISCARD ? bit(hand->drawn) : 0,
        hand->pile,
        ALL_CARDS ^ (held | hand->pile | hand->known[!seat]),
        hand->known[!seat],
        hand->discarded[!seat],
        hand->declined[!seat],
        hand->known[seat],
    };
    for (int plane = 0; plane < PLANES; plane++, out += 52) write_plane(out, planes[plane]);
    *out++ = phase == FIRST_UPCARD;
    *out++ = phase == DRAW;
    *out++ = phase == DISCARD;
    *out++ = hand->dealer == seat;
    *out++ = hand->multiplier > 1;
    *out++ = (upcard & melding) != 0;
    *out++ = fraction(least_deadwood(held), 100);
    *out++ = fraction(hand->knock_limit, 100);
    *out++ = fraction(hand->stock_size, FULL_STOCK);
    *out++ = fraction(hand->turns_played, rules->max_turns);
    for (int sheet = 0; sheet < MOST_SHEETS; sheet++) {
        *out++ = fraction(game->scores[sheet][seat], rules->target);
        *out++ = fraction(game->scores[sheet][!seat], rules->target);
    }
}

EXPORT void gin_observe(const Rules *rules, const Game *games, const int64_t *rows, int64_t size,
                        const int64_t *seats, float (*out)[OBSERVATION_SIZE]) {
    for (int64_t i = 0; i < size; i++) observe(rules, &games[rows[i]], seats[rows[i]], out[i]);
}

EXPORT void gin_legal_moves(const Rules *rules, const Game *games, const int64_t *rows,
                            int64_t size, const int64_t *seats, bool (*out)[MOVE_COUNT]) {
    for (int64_t i = 0; i < size; i++) {
        const Hand *hand = &games[rows[i]].hand;
        int phase = phase_for(hand, seats[rows[i]]);
        write_moves(out[i], phase == DISCARD ? legal_discards(rules, hand) : 0);
        write_moves(out[i] + KNOCK, phase == DISCARD ? legal_knocks(rules, hand) : 0);
        out[i][PASS] = phase == FIRST_UPCARD;
        out[i][TAKE] = phase == FIRST_UPCARD || phase == DRAW;
        out[i][STOCK] = phase == DRAW;
    }
}

EXPORT void gin_hidden(const Game *games, const int64_t *rows, int64_t size, const int64_t *seats,
                       float (*out)[HIDDEN_SIZE]) {
    for (int64_t i = 0; i < size; i++) {
        const Hand *hand = &games[rows[i]].hand;
        write_plane(out[i], hand->hands[!seats[rows[i]]]);
        write_plane(out[i] + 52, 0);
        for (int depth = 0; depth < hand->stock_size; depth++) {
            int card = hand->stock[hand->stock_size - 1 - depth];
            out[i][52 + card] = fraction(FULL_STOCK - depth, FULL_STOCK);
        }
    }
}
