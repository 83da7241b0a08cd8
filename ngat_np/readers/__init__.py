"""A user's own graph, from tables, graph files or arrays.

`one_graph.py`, `graph_sets.py` and `smiles.py` are the ways in.
"""
