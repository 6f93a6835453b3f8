"""Launching bots, seating them at a referee, and driving an attempt at a match."""
