"""The referee: the rules of Gin Rummy and the gRPC service that enforces them."""
