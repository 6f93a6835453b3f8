"""Games on one machine, with no server, Redis or Docker."""
