"""Bots that ship with the arena. Commands find them by name."""
