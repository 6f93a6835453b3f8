"""`arena play BOT --human`: a person plays a bot, at a table in the browser."""
