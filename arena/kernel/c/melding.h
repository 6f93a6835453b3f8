// Meld arithmetic, as in referee/gin/melding.py, for hands of at most eleven cards.
#pragma once

#include "cards.h"

enum { MOST_MELDS = 3 };

// The cards that the referee's arrangement leaves out of its melds.
Cards loose_cards(Cards held);

static inline int least_deadwood(Cards held) { return value(loose_cards(held)); }

// The referee's arrangement: runs and then sets. It returns how many melds it wrote.
int best_melds(Cards held, Cards melds[MOST_MELDS]);

// Those of `allowed` that leave the least deadwood, which it writes to `deadwood`.
Cards best_discards(Cards held, Cards allowed, int *deadwood);

// Those of `allowed` that leave at most `limit` deadwood.
Cards knocking_discards(Cards held, Cards allowed, int limit);

// The least deadwood that is left when cards may be laid off on the knocker's melds.
int deadwood_after_layoffs(Cards held, Cards knocker);
