#include "game.h"

#include "chance.h"

static void deal_hand(const Rules *rules, Game *game, const uint8_t *deck, int dealer) {
    uint64_t random = mix(game->seed, game->deals), chance = next_random(&random);
    for (int i = 0; i < 52; i++) game->deck[i] = deck ? deck[i] : i;
    if (!deck) shuffle(game->deck, 52, &random);
    deal(rules, &game->hand, game->deck, dealer);
    game->hand.chance = chance;
}

void start_game(const Rules *rules, Game *game, const uint8_t *deck) {
    memset(game->scores, 0, sizeof game->scores);
    memset(game->hands_won, 0, sizeof game->hands_won);
    game->hand_number = game->void_streak = 0;
    deal_hand(rules, game, deck, 1);
}

void next_hand(const Rules *rules, Game *game) {
    game->hand_number++;
    deal_hand(rules, game, NULL, game->hand.dealer ^ (game->last_outcome != VOID));
}

static bool is_closed(const Rules *rules, const int32_t scores[2]) {
    return scores[0] >= rules->target || scores[1] >= rules->target;
}

// A won hand goes on each open sheet that its winner has started, and on the first of the rest.
static void write_hand(const Rules *rules, Game *game, int winner, int points) {
    bool may_start = true;
    for (int sheet = 0; sheet < rules->sheets; sheet++) {
        int32_t *scores = game->scores[sheet], *won = game->hands_won[sheet];
        if (is_closed(rules, scores) || !(won[winner] || may_start)) continue;
        if (!won[winner]) may_start = false;
        scores[winner] += points;
        won[winner]++;
        if (is_closed(rules, scores)) {
            int shutout = won[!winner] ? 0 : rules->shutout_bonus;
            scores[winner] += rules->game_bonus + rules->box_bonus * won[winner] + shutout;
        }
    }
}

bool score_hand(const Rules *rules, Game *game) {
    Showdown end = showdown(rules, &game->hand);
    if (end.outcome != VOID) write_hand(rules, game, end.winner, end.points);
    game->void_streak = end.outcome == VOID ? game->void_streak + 1 : 0;
    game->deals++;

    game->last_outcome = end.outcome;
    game->last_knocker = game->hand.knocker;
    game->last_winner = end.winner;
    for (int seat = 0; seat < 2; seat++) {
        game->last_hands[seat] = game->hand.hands[seat];
        game->last_points[seat] = end.winner == seat ? end.points : 0;
        game->last_deadwood[seat] = end.deadwood[seat];
        game->last_scores[seat] = 0;
        for (int sheet = 0; sheet < MOST_SHEETS; sheet++) {
            game->last_scores[seat] += game->scores[sheet][seat];
        }
    }

    int closed = 0;
    for (int sheet = 0; sheet < rules->sheets; sheet++) {
        closed += is_closed(rules, game->scores[sheet]);
    }
    return closed == rules->sheets || game->void_streak >= rules->max_void_hands ||
           game->hand_number + 1 >= rules->max_hands;
}

int leader(const Game *game) {
    int lead = 0;
    for (int sheet = 0; sheet < MOST_SHEETS; sheet++) {
        const int32_t *scores = game->scores[sheet];
        lead += (scores[1] > scores[0]) - (scores[1] < scores[0]);
    }
    return lead ? lead > 0 : NOBODY;
}
