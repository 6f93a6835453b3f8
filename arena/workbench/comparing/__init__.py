"""`compare`: measures whether one bot is better than another."""
