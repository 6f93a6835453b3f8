"""The rules of Gin Rummy, compiled, with calls that work on many hands or games at once."""
