"""What a seat may ask of a referee. Commands read these without loading gRPC."""

MOST_TABLES = 1024
# For a remote bot. More would gain little speed, and a long outage forfeits every open game.
REMOTE_TABLES = 256
STARTUP_SECONDS = 60.0
RESTART_SECONDS = STARTUP_SECONDS + 30  # a container has to be replaced first
# A silent seat loses one game at a time. With this many in a row, it loses all that are open.
MOST_TIMEOUTS_IN_A_ROW = 4
LONGEST_REASON = 200
LARGEST_MESSAGE = 1 << 20
