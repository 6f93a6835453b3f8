"""Fits the networks behind the luck adjustment."""
