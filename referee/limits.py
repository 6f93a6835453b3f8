"""What a seat may ask of a referee. Commands read these without loading gRPC."""

MOST_TABLES = 1024
STARTUP_SECONDS = 60.0
RESTART_SECONDS = STARTUP_SECONDS + 30  # a container has to be replaced first
# Whoever runs a bot knows which game it is stuck in, and has this long to say so before we guess.
SILENCE_GRACE = 2.0
# Unless its match has another limit, a seat that is silent for this long loses every open game.
WALKOVER_SECONDS = 600.0
LONGEST_REASON = 200
LARGEST_MESSAGE = 1 << 20
