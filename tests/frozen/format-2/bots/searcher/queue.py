"""It has a library's name, and the bot's own import must still find it."""

FILLED_IN_SETUP = "ready"
