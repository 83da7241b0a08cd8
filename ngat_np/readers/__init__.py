"""A user's own graph, from tables, graph files or arrays.

`one_graph.py` and `graph_sets.py` are the ways in.
"""
