"""A user's own graph, from tables, graph files or arrays. `readers.py` is the way in."""
