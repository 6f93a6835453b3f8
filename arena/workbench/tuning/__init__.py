"""`tune`: searches for the best values of a bot's parameters."""
