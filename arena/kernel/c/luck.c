// What arena/analysis/luck.py needs for every card that could have come: the lines of play up to
// the next draw from the stock, and the network's inputs there.
//
// None of it needs to be exact, as an error costs precision and cannot cause bias. But all of it
// must be continuous in a policy's weights, whose last digits differ from machine to machine.
#include "chance.h"
#include "luck_critic.h"
#include "luck_inputs.h"

enum { DEALT = -1, DRAWN = -2, PLAYING = 0 };
enum { MOST_TAKES = 3, OTHER_DEALS = 4, GROUPS = 4 };

// lookahead.py describes the fields.
typedef struct {
    Cards held, other, stock, shown;
    int32_t origin, seat, outcome, points;
    double weight;
    Signs signs[2];
} Line;

typedef struct {
    const Rules *rules;
    const Critic *critic;
    const Step *step;
    Line *lines;
    float *inputs;
    int64_t origin, size, room;
} Search;

// How far a line has got. It ends before a draw from the stock, so `stock` never changes in it.
typedef struct {
    Cards stock, shown;
    double weight, chance;  // of the deal or the draw, and of the choices since
    int takes;
    Signs signs[2];  // as in the step
} Path;

static Path path_from(const Step *step, Cards stock, double weight) {
    return (Path){stock, step->shown, weight, 1, 0, {step->signs[0], step->signs[1]}};
}

static Path share(Path path, float chance) { return path.chance *= chance, path; }

// An unlikely line stops branching, or erratic bots would give thousands of lines for one card.
static float attention(Path path) { return least(most(path.chance * 10 - 1, 0), 1); }

static View view_from(const Search *search, Path path, const Player *player, Cards held,
                      Cards other) {
    return view_of(search->step, player->turned, path.stock, held, other, path.shown);
}

static bool end_line(Search *search, Path path, const Player *player, Cards held, Cards other,
                     int outcome, int points) {
    if (search->size++ >= search->room) return false;
    *search->lines++ = (Line){held, other, path.stock, path.shown, (int32_t)search->origin,
                              player->seat, outcome, points, path.weight * path.chance,
                              {path.signs[player->turned], path.signs[!player->turned]}};
    return true;
}

static void offer(Search *search, Path path, const Side *me, const Side *them, Cards card,
                  int passes);

// The chances of playing on and of knocking with each card, by its place among those `held`.
typedef float Chances[11][2];

static inline int place_in(Cards cards, Cards card) { return count(cards & (card - 1)); }

// Adds `trust` times the chances that the critic's opinions lead to.
static void add_subtle(const Search *search, Path path, const Player *player, const View *view,
                       Cards held, Cards loose, Cards card, float trust, Chances chances) {
    Dilemma dilemma;
    list_discards(held, loose, card & path.shown, &dilemma);
    if (!dilemma.deadwood[0]) {
        chances[place_in(held, dilemma.cards)][1] += trust;
        return;
    }
    Subtleties rows[11][2];
    find_facts(search->step, player->turned, view, path.signs, held, loose, card, &dilemma);
    criticise(search->critic, view, held, &dilemma, rows);
    float log_odds[22], odds[22], *odd = odds;
    int size = 0;
    for (int i = 0; i < count(dilemma.cards); i++) {
        for (int knocks = 0; knocks <= (dilemma.deadwood[i] <= view->limit); knocks++) {
            log_odds[size++] = dot((float *)&rows[i][knocks], (float *)&player->models->subtle,
                                   sizeof(Subtleties) / sizeof(float));
        }
    }
    choose(log_odds, size, odds);
    int *deadwood = dilemma.deadwood;
    EACH(thrown, dilemma.cards) {
        float *chance = chances[place_in(held, thrown)];
        chance[0] += trust * *odd++;
        if (*deadwood++ <= view->limit) chance[1] += trust * *odd++;
    }
}

// `me` has just got `card`, and must discard.
static void discard(Search *search, Path path, const Side *me, const Side *them, Cards card) {
    const Player *player = me->player;
    Cards held = me->held | card, loose = loose_with(me->held, me->loose, card);
    Cards spare = spare_cards(held, loose, card & path.shown);
    View view = view_from(search, path, player, held, them->held);
    float log_odds[11], odds[11], *odd = odds, row[KNOCK_TRAITS];
    discard_odds(player->policy, &view, held, loose, spare, card, log_odds);
    choose(log_odds, count(spare), odds);
    int highest = lowest(spare & worth_at_least(top_value(spare)));
    float heed = attention(path), trust = heed * player->models->subtlety;
    Chances chances = {0};
    if (trust > 0) add_subtle(search, path, player, &view, held, loose, card, trust, chances);
    EACH(thrown, held) {
        float plain = thrown & spare ? (heed - trust) * *odd++ : 0;
        float *chance = chances[place_in(held, thrown)];
        plain += (1 - heed) * (thrown == bit(highest));
        if (!(plain + chance[0] + chance[1])) continue;
        Cards kept = held ^ thrown, left = thrown & loose ? loose ^ thrown : loose_cards(kept);
        float knocks = !left;
        if (left && value(left) <= view.limit) {
            int outs = count(gin_cards(kept, left) & view.unseen);
            knock_traits(&view, view.stock, value(left), count(left), outs, row);
            knocks = yes_or_no(dot(row, player->policy->knock, KNOCK_TRAITS));
        }
        chance[0] += plain * (1 - knocks), chance[1] += plain * knocks;
        if (chance[1] > 0) {
            Showdown end = score_knock(search->rules, kept, them->held);
            end_line(search, share(path, chance[1]), player, kept, them->held, end.outcome,
                     points_for(end, 0));
        }
        if (!chance[0]) continue;
        Path next = share(path, chance[0]);
        Signs *signs = &next.signs[player->turned];
        signs->thrown |= thrown, signs->latest = signs->latest << 6 | (lowest(thrown) + 1);
        if (view.stock <= DEAD_STOCK) {
            end_line(search, next, player, kept, them->held, VOID, 0);
            continue;
        }
        Side after;
        // To save time, the other cards keep the odds that they have just been given.
        after.spare = spare & left;
        float *later = after.odds;
        EACH(other, after.spare) *later++ = log_odds[place_in(spare, other)];
        study(&after, player, kept, left, path.stock, path.stock | them->loose);
        offer(search, next, them, &after, thrown, 0);
    }
}

// `me` may take `card`. If it does not, the turn passes `passes` times before a seat must draw.
static void offer(Search *search, Path path, const Side *me, const Side *them, Cards card,
                  int passes) {
    float takes = 0, row[TAKE_TRAITS];
    if (card && path.takes < MOST_TAKES) {
        View view = view_from(search, path, me->player, me->held | card, them->held);
        take_traits(&view, me->held, me->loose, card, row);
        takes = yes_or_no(dot(row, me->player->policy->take, TAKE_TRAITS));
        if (path.takes) takes *= attention(path);
    }
    if (takes > 0) {
        Path taken = share(path, takes);
        taken.shown |= card, taken.takes++;
        discard(search, taken, me, them, card);
    }
    if (takes == 1) return;
    path = share(path, 1 - takes);
    path.signs[me->player->turned].declined |= card;
    if (passes) {
        offer(search, path, them, me, passes > 1 ? card : 0, passes - 1);
    } else if (end_line(search, path, me->player, me->held, them->held, PLAYING, 0)) {
        describe(me, them, path.stock, search->inputs);
        describe(them, me, path.stock, search->inputs + INPUTS / 2);
        search->inputs += INPUTS;
    }
}

static void study_both(const Search *search, Path path, const Player *players, const Cards *hands,
                       Side *sides) {
    Cards loose[2] = {loose_cards(hands[0]), loose_cards(hands[1])};
    for (int i = 0; i < 2; i++) {
        View view = view_from(search, path, &players[i], hands[i], hands[!i]);
        sides[i].spare = likely_discards(loose[i]);
        discard_odds(players[i].policy, &view, hands[i], loose[i], sides[i].spare, 0,
                     sides[i].odds);
        study(&sides[i], &players[i], hands[i], loose[i], path.stock, path.stock | loose[!i]);
    }
}

// Other deals with the same upcard, whose weights add up to -1. Each comes again with the hands
// exchanged, which cancels most of the lot's own luck. The real cards seed the lot.
static void other_deals(Search *search, const Player *players) {
    const Step *step = search->step;
    uint64_t state = mix(step->held, step->other);
    uint8_t deck[51], *end = deck;
    EACH(card, ALL_CARDS ^ step->card) *end++ = (uint8_t)lowest(card);
    for (int deal = 0; deal < OTHER_DEALS; deal++) {
        Cards hands[3] = {0};
        shuffle(deck, 51, &state);
        for (int i = 0; i < 20; i++) hands[i / 10] |= bit(deck[i]);
        hands[2] = hands[0];
        Cards stock = ALL_CARDS ^ step->card ^ hands[0] ^ hands[1];
        Path path = path_from(step, stock, -0.5 / OTHER_DEALS);
        for (int first = 0; first < 2; first++) {
            Side sides[2];
            study_both(search, path, players, hands + first, sides);
            offer(search, path, &sides[0], &sides[1], step->card, 2);
        }
    }
}

// The cards of the stock, whose weights add up to -1, and the real one with 1 more. Most cards
// meld in neither hand and are worth much the same. They are dealt into groups, and if one of them
// came, its group stands for them all, which is exactly right on average.
static void every_draw(Search *search, const Side *me, const Side *them) {
    const Step *step = search->step;
    Cards dull = step->stock & ~me->fitting & ~them->fitting, groups[GROUPS] = {0}, kept = dull;
    int dealt = 0;
    for (int i = 0; i < 26; i++) {  // in order, so that each group gets cards of each kind
        Cards alike = dull & (i < 13 ? me->near : ~me->near) & same_rank(i);
        EACH(card, alike) groups[dealt++ % GROUPS] |= card;
    }
    for (int i = 0; i < GROUPS; i++) kept = groups[i] & step->card ? groups[i] : kept;
    EACH(card, (step->stock ^ dull) | kept) {
        double stands_for = card & dull ? (double)count(dull) / count(kept) : 1;
        double weight = (card == step->card) - stands_for / count(step->stock);
        discard(search, path_from(step, step->stock ^ card, weight), me, them, card);
    }
}

// Follows each step to the next draw from the stock or to the end of the hand. A step's weights
// add up to 1. With `luck`, all that could have come instead is also there, adding up to -1.
// It returns the number of lines, and writes those that there is room for.
EXPORT int64_t gin_look_ahead(const Rules *rules, const Critic *critic, const Step *steps,
                              int64_t size, const Models *policies, int64_t luck, Line *lines,
                              float *inputs, int64_t room) {
    Search search = {rules, critic, steps, lines, inputs, 0, 0, room};
    for (; search.origin < size; search.origin++, search.step++) {
        const Step *step = search.step;
        Player players[2] = {player_of(step, policies, false), player_of(step, policies, true)};
        Path path = path_from(step, step->stock, 1);
        Side sides[2];
        study_both(&search, path, players, (Cards[]){step->held, step->other}, sides);
        if (step->move == DEALT || step->move >= PASS) {
            bool first_upcard = count(step->stock) == FULL_STOCK && !step->shown;
            int passes = step->move == DEALT ? 2 : first_upcard;
            offer(&search, path, &sides[0], &sides[1], step->card, passes);
            if (luck) other_deals(&search, players);
        } else if (luck) {
            every_draw(&search, &sides[0], &sides[1]);
        } else {
            EACH(card, step->card) {
                path = path_from(step, step->stock & ~card, 1.0 / count(step->card));
                discard(&search, path, &sides[0], &sides[1], card);
            }
        }
    }
    return search.size;
}

// Writes the traits of the options at each choice, of which there are at most 13 for a step.
// The chosen one is marked 1. `choices` gets twice the step's number, plus 1 if the choice is
// between yes and no. It returns how many it wrote.
EXPORT int64_t gin_plain_options(const Step *steps, int64_t size, PolicyModel *options,
                                int64_t *choices, bool *chosen) {
    int64_t at = 0, choice = 0;
    for (const Step *step = steps; step < steps + size; step++, choice += 2) {
        Cards held = step->held | step->card, stock = step->stock & ~held;
        View view = view_of(step, false, stock, held, step->other, step->shown);
        Cards loose = loose_cards(held), thrown = bit(step->move % KNOCK);
        bool yes = step->move == TAKE;
        if (step->move >= PASS) {
            take_traits(&view, step->held, loose_cards(step->held), step->card, options[at].take);
        } else {
            Cards spare = spare_cards(held, loose, step->card & step->shown);
            float rows[11][DISCARD_TRAITS], (*row)[DISCARD_TRAITS] = rows;
            discard_traits(&view, held, loose, spare, step->card, rows);
            EACH(card, spare & thrown ? spare : 0) {
                memcpy(options[at].discard, row++, sizeof *row);
                choices[at] = choice, chosen[at++] = card == thrown;
            }
            loose = loose_cards(held ^= thrown);
            if (!loose || value(loose) > view.limit) continue;
            int outs = count(gin_cards(held, loose) & view.unseen);
            knock_traits(&view, view.stock, value(loose), count(loose), outs, options[at].knock);
            yes = step->move >= KNOCK;
        }
        // Saying no is a second option, whose traits are all zero.
        choices[at] = choice + 1, chosen[at++] = yes;
        choices[at] = choice + 1, chosen[at++] = !yes;
    }
    return at;
}

// The same for the subtle model, whose options are the discards with and without a knock. There
// are at most 22 for a step. If `facts` is given, it gets what the critic is told of each.
EXPORT int64_t gin_subtle_options(const Step *steps, int64_t size, Subtleties *options,
                                       int64_t *choices, bool *chosen, const Critic *critic,
                                       float (*facts)[FACTS]) {
    int64_t at = 0, choice = 0;
    for (const Step *step = steps; step < steps + size; step++, choice += 2) {
        if (step->move >= PASS) continue;
        Cards held = step->held | step->card, loose = loose_cards(held);
        View view = view_of(step, false, step->stock & ~held, held, step->other, step->shown);
        Dilemma dilemma;
        list_discards(held, loose, step->card & step->shown, &dilemma);
        if (!dilemma.deadwood[0] || !(dilemma.cards & bit(step->move % KNOCK))) continue;
        Subtleties rows[11][2];
        find_facts(step, false, &view, step->signs, held, loose, step->card, &dilemma);
        criticise(critic, &view, held, &dilemma, rows);
        EACH(card, dilemma.cards) {
            int i = place_in(dilemma.cards, card);
            for (int knocks = 0; knocks <= (dilemma.deadwood[i] <= view.limit); knocks++, at++) {
                options[at] = rows[i][knocks], choices[at] = choice;
                chosen[at] = step->move == lowest(card) + KNOCK * knocks;
                if (!facts) continue;
                memcpy(facts[at], dilemma.situation, sizeof dilemma.situation);
                memcpy(facts[at] + SITUATION, dilemma.facts[i], sizeof *dilemma.facts);
            }
        }
    }
    return at;
}
