"""`analyse`: finds the moves that cost a bot most."""
