// Hands that the opponent may hold, weighted to agree with a reading. See arena/champion/holdings.py.
#include "chance.h"
#include "melding.h"

enum { BANDS = 13, MOST_ITEMS = 96, TRIES = 24, ROUNDS = 8 };

// The chances that each card is held loose and held in a meld, that the deadwood is in each band,
// and that 0 to 9 cards are melded.
typedef struct {
    float loose[52], melded[52], bands[BANDS], sizes[10];
} Reading;

// Sets of cards to draw from, with the running total of their weights.
typedef struct {
    Cards items[MOST_ITEMS];
    float totals[MOST_ITEMS];
    int size;
} Urn;

static float uniform(uint64_t *random) { return (int32_t)(next_random(random) >> 40) * 0x1p-24f; }

static void add(Urn *urn, Cards item, float weight) {
    urn->totals[urn->size] = weight + 1e-5f + (urn->size ? urn->totals[urn->size - 1] : 0);
    urn->items[urn->size++] = item;
}

static void add_cards(Urn *urn, Cards cards, const float weights[52]) {
    for (; cards; cards &= cards - 1) add(urn, bit(lowest(cards)), weights[lowest(cards)]);
}

// An item that has one of `wanted` and none of `barred`, or 0 if none turns up soon.
static Cards draw(const Urn *urn, Cards wanted, Cards barred, uint64_t *random) {
    for (int tries = 0; urn->size && tries < TRIES; tries++) {
        float mark = uniform(random) * urn->totals[urn->size - 1];
        int place = 0;
        for (int i = 0; i < urn->size - 1; i++) place += urn->totals[i] <= mark;
        if (urn->items[place] & wanted && !(urn->items[place] & barred)) return urn->items[place];
    }
    return 0;
}

// Every meld of three among `cards`. Their weights add up, card by card, to about `chances`
// (by the iteration of Richardson, 1972, and Lucy, 1974).
static void add_melds(Urn *urn, Cards cards, const float chances[52]) {
    Cards melds[MOST_ITEMS];
    float weights[MOST_ITEMS];
    int size = 0;
    for (int card = 0; card < 52; card++) {
        Cards set = same_rank(card) ^ bit(card), run = UINT64_C(7) << card;
        if (!(set & ~cards)) melds[size++] = set;
        if (card % 13 < 11 && !(run & ~cards)) melds[size++] = run;
    }
    for (int i = 0; i < size; i++) {
        weights[i] = 1;
        for (Cards m = melds[i]; m; m &= m - 1) weights[i] *= chances[lowest(m)] + 1e-3f;
    }
    for (int round = 0; round < ROUNDS; round++) {
        float sums[52] = {0};
        for (int i = 0; i < size; i++) {
            for (Cards m = melds[i]; m; m &= m - 1) sums[lowest(m)] += weights[i];
        }
        for (int card = 0; card < 52; card++) sums[card] = chances[card] / (sums[card] + 1e-12f);
        for (int i = 0; i < size; i++) {
            float factor = 0;
            for (Cards m = melds[i]; m; m &= m - 1) factor += sums[lowest(m)] / 3;
            weights[i] *= factor;
        }
    }
    for (int i = 0; i < size; i++) add(urn, melds[i], weights[i]);
}

static Cards if_room(Cards cards, Cards held) { return count(cards | held) <= 10 ? cards : 0; }

// Melds come first, because cards that are drawn one by one seldom make any.
static Cards build(const Reading *reading, const Urn *melds, const Urn *singles, Cards known,
                   Cards unseen, int size, uint64_t *random) {
    Cards melded = 0;
    for (Cards rest = known; rest; rest &= rest - 1) {
        int card = lowest(rest);
        if (melded & bit(card) || uniform(random) >= reading->melded[card]) continue;
        melded |= if_room(draw(melds, bit(card), melded, random), known | melded);
    }
    for (int more = (size - count(melded)) / 3; more > 0; more--) {
        melded |= if_room(draw(melds, unseen, melded | known, random), known | melded);
    }
    for (int more = size - count(melded); more > 0; more--) {
        Urn ends;
        ends.size = 0;
        add_cards(&ends, melding_with(melded) & unseen & ~melded, reading->melded);
        melded |= if_room(draw(&ends, unseen, 0, random), known | melded);
    }
    Cards held = known | melded;
    while (count(held) < 10) {
        Cards card = draw(singles, unseen, held | melding_with(held), random);
        while (!card) card = bit(random_below(random, 52)) & unseen & ~held;
        held |= card;
    }
    return held;
}

static void sample(const Reading *reading, Cards known, Cards unseen, uint64_t random, int width,
                   Cards *hands) {
    Urn melds, singles;
    melds.size = singles.size = 0;
    add_melds(&melds, known | unseen, reading->melded);
    add_cards(&singles, unseen, reading->loose);
    int size = 0;
    float reached = reading->sizes[0];
    for (int i = 0; i < width; i++) {
        while (size < 9 && reached < (i + 0.5f) / width) reached += reading->sizes[++size];
        hands[i] = build(reading, &melds, &singles, known, unseen, size, &random);
    }
}

// Lists every way to fill `held` from `unseen`, and returns where the list ends.
static Cards *list_all(Cards held, Cards unseen, Cards *hands) {
    if (count(held) == 10) {
        *hands = held;
        return hands + 1;
    }
    for (; count(held | unseen) >= 10; unseen &= unseen - 1) {
        hands = list_all(held | bit(lowest(unseen)), unseen & (unseen - 1), hands);
    }
    return hands;
}

static int64_t ways(int cards, int chosen) {
    int64_t found = 1;
    for (int i = 1; i <= chosen; i++) found = found * (cards - chosen + i) / i;
    return found;
}

// The chance of each band. That of a band with no hand goes to the nearest that has one.
static void fold_bands(const Reading *reading, const bool filled[BANDS], float chances[BANDS]) {
    for (int band = 0; band < BANDS; band++) {
        int nearest = band;
        for (int step = 1; nearest < 0 || nearest >= BANDS || !filled[nearest]; step++) {
            nearest += step % 2 ? -step : step;
        }
        chances[nearest] += reading->bands[band] + 1e-4f;
    }
}

// Raking: the weights are scaled in turn to agree with the cards' chances and with the deadwood's.
// All cards are mended at once, so each goes only part of the way. No weight reaches zero.
static void rake(const Reading *reading, const uint8_t *band_of, int size, const Cards *hands,
                 Cards *loose, float *weights) {
    const float slack = 0.004f;
    bool filled[BANDS] = {0};
    for (int i = 0; i < size; i++) {
        loose[i] = loose_cards(hands[i]), weights[i] = 1.0f / size;
        filled[band_of[value(loose[i])]] = true;
    }
    float wanted[BANDS] = {0};
    fold_bands(reading, filled, wanted);
    for (int round = 0;; round++) {
        float bands[BANDS] = {0}, cards[2][52] = {{0}}, total = 0;
        for (int i = 0; i < size; i++) bands[band_of[value(loose[i])]] += weights[i];
        for (int i = 0; i < size; i++) {
            int band = band_of[value(loose[i])];
            total += weights[i] = weights[i] / bands[band] * wanted[band] + 1e-9f;
        }
        for (int i = 0; i < size; i++) weights[i] /= total;
        if (round == ROUNDS) return;

        for (int i = 0; i < size; i++) {
            for (Cards m = hands[i]; m; m &= m - 1) {
                cards[loose[i] >> lowest(m) & 1][lowest(m)] += weights[i];
            }
        }
        for (int card = 0; card < 52; card++) {
            float absent = (1 + slack - cards[0][card] - cards[1][card]) /
                           (1 + slack - reading->melded[card] - reading->loose[card]);
            float melded = absent * (reading->melded[card] + slack) / (cards[0][card] + slack);
            float single = absent * (reading->loose[card] + slack) / (cards[1][card] + slack);
            cards[0][card] = (2 + 3 * melded) / (3 + 2 * melded);
            cards[1][card] = (1 + 3 * single) / (3 + single);
        }
        for (int i = 0; i < size; i++) {
            for (Cards m = hands[i]; m; m &= m - 1) {
                weights[i] *= cards[loose[i] >> lowest(m) & 1][lowest(m)];
            }
        }
    }
}

// Each row gets `width` hands: all that there are if they fit, and then the spare places weigh 0.
EXPORT void gin_holdings(const Reading *readings, const Cards *known, const Cards *unseen,
                         const uint64_t *seeds, int64_t rows, const uint8_t *band_of, int64_t width,
                         Cards *scratch, Cards *hands, float *weights) {
    for (int64_t row = 0; row < rows; row++, hands += width, weights += width) {
        int size = width;
        if (ways(count(unseen[row]), 10 - count(known[row])) <= width) {
            size = list_all(known[row], unseen[row], hands) - hands;
        } else {
            sample(&readings[row], known[row], unseen[row], seeds[row], width, hands);
        }
        rake(&readings[row], band_of, size, hands, scratch, weights);
        for (int i = size; i < width; i++) hands[i] = hands[0], weights[i] = 0;
    }
}
