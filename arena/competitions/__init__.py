"""Pairing, tallies, ratings and standings: pure functions shared by local and hosted play."""
