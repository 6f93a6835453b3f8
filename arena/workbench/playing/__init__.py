"""`play`: a round robin on this machine, and the local run that `compare` shares with it."""
