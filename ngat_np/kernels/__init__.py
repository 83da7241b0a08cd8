"""Fast twins of the functions in `ops/`, with the same names, arguments and results.

A kernel is a plain loop over the rows start..stop that writes to those rows alone, so blocks of
rows can run on different threads without locks. Read the top of `runtime/vectors.py`, then
`edges.py`, then `node_attention.py`. `table.py` lists the twins.
"""
