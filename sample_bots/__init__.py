"""Bots that ship with the arena. They are launched by name, never imported."""
