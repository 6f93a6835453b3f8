"""`arena replay rerun`: asks a bot again for the moves of a recorded game."""
