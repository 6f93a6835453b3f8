"""`arena check`: finds what would go wrong with a bot once it is uploaded."""
