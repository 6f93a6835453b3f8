"""What a seat may ask of a referee. Commands read these without loading gRPC."""

MOST_TABLES = 1024
LONGEST_REASON = 200
LARGEST_MESSAGE = 1 << 20
