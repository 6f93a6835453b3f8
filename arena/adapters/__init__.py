"""Adapters that let bots written for other platforms play here unchanged."""
