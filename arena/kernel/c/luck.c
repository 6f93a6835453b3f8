// What arena/analysis/luck.py needs for every card that could have come: the lines of play up to
// the next draw from the stock, and the network's inputs there.
//
// None of it needs to be exact, as an error costs precision and cannot cause bias. But all of it
// must be continuous in a policy's weights, whose last digits differ from machine to machine.
#include "chance.h"
#include "luck_inputs.h"

enum { DEALT = -1, DRAWN = -2, PLAYING = 0 };
enum { MOST_TAKES = 3, OTHER_DEALS = 4, GROUPS = 4 };

// lookahead.py describes the fields.
typedef struct {
    Cards held, other, stock, shown;
    int32_t origin, seat, outcome, points;
    double weight;
} Line;

typedef struct {
    const Rules *rules;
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
} Path;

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
                              player->seat, outcome, points, path.weight * path.chance};
    return true;
}

static void offer(Search *search, Path path, const Side *me, const Side *them, Cards card,
                  int passes);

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
    EACH(thrown, spare) {
        float chance = attention(path) * *odd++ + (1 - attention(path)) * (thrown == bit(highest));
        if (!chance) continue;
        Path next = share(path, chance);
        Cards kept = held ^ thrown, left = thrown & loose ? loose ^ thrown : loose_cards(kept);
        float knocks = !left;
        if (left && value(left) <= view.limit) {
            int outs = count(gin_cards(kept, left) & view.unseen);
            knock_traits(&view, view.stock, value(left), count(left), outs, row);
            knocks = yes_or_no(dot(row, player->policy->knock, KNOCK_TRAITS));
        }
        if (knocks > 0) {
            Showdown end = score_knock(search->rules, kept, them->held);
            end_line(search, share(next, knocks), player, kept, them->held, end.outcome,
                     points_for(end, 0));
        }
        if (knocks == 1) continue;
        next = share(next, 1 - knocks);
        if (view.stock <= DEAD_STOCK) {
            end_line(search, next, player, kept, them->held, VOID, 0);
            continue;
        }
        Side after;
        // To save time, the other cards keep the odds that they have just been given.
        after.spare = spare & left;
        float *later = after.odds;
        EACH(other, after.spare) *later++ = log_odds[count(spare & (other - 1))];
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
        Path path = {ALL_CARDS ^ step->card ^ hands[0] ^ hands[1], 0, -0.5 / OTHER_DEALS, 1, 0};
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
        discard(search, (Path){step->stock ^ card, step->shown, weight, 1, 0}, me, them, card);
    }
}

// Follows each step to the next draw from the stock or to the end of the hand. A step's weights
// add up to 1. With `luck`, all that could have come instead is also there, adding up to -1.
// It returns the number of lines, and writes those that there is room for.
EXPORT int64_t gin_luck_lines(const Rules *rules, const Step *steps, int64_t size,
                              const PolicyModel *policies, int64_t luck, Line *lines, float *inputs,
                              int64_t room) {
    Search search = {rules, steps, lines, inputs, 0, 0, room};
    for (; search.origin < size; search.origin++, search.step++) {
        const Step *step = search.step;
        Player players[2] = {player_of(step, policies, false), player_of(step, policies, true)};
        Path path = {step->stock, step->shown, 1, 1, 0};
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
                path = (Path){step->stock & ~card, step->shown, 1.0 / count(step->card), 1, 0};
                discard(&search, path, &sides[0], &sides[1], card);
            }
        }
    }
    return search.size;
}

// Writes the traits of the options at each choice, of which there are at most 13 for a step.
// The chosen one is marked 1, and `choices` numbers the choices. It returns how many it wrote.
EXPORT int64_t gin_luck_options(const Step *steps, int64_t size, PolicyModel *options,
                                int64_t *choices, bool *chosen) {
    int64_t at = 0, choice = 0;
    for (const Step *step = steps; step < steps + size; step++) {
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
            choice += !!(spare & thrown);
            loose = loose_cards(held ^= thrown);
            if (!loose || value(loose) > view.limit) continue;
            int outs = count(gin_cards(held, loose) & view.unseen);
            knock_traits(&view, view.stock, value(loose), count(loose), outs, options[at].knock);
            yes = step->move >= KNOCK;
        }
        // Saying no is a second option, whose traits are all zero.
        choices[at] = choice, chosen[at++] = yes;
        choices[at] = choice++, chosen[at++] = !yes;
    }
    return at;
}
