"""Replays: JSON Lines with one game a line, and what can be done with them offline."""
