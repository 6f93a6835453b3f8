"""Talking to an arena from someone's own machine."""
