"""Generated from proto/referee/v1 by `make proto`."""
