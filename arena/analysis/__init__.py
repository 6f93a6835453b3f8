"""What the cards gave each side of a game (luck.py), and what its moves cost (mistakes.py)."""
