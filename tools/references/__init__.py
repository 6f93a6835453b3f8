"""The manual's two reference pages, each made from the code that it describes."""
