"""Gin Arena: a competition platform for Gin Rummy bots."""
