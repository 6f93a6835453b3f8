"""A bot author's tools: start a bot, check it, debug it, and learn whether a change helped."""
