"""Makes the weights of `champion`: python -m tools.fit_champion."""
