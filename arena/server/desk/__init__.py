"""What a worker asks of the arena to play matches, and the invites that let other machines ask.

The arena's own workers call these functions with their store. An invited worker has no store, and
calls the same functions through the API, so they are all that its credential can do.
"""
