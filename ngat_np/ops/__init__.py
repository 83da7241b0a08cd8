"""The equations, readably: each file has a forward and, beside it, its hand-derived backward.

A forward returns (output, cache). Its backward takes (d_output, cache) and returns one gradient
for each float array that went in. No function changes its arguments. `ngat_np.arrays` has the
legend of shapes, and docs/derivations.md the algebra.

On a sampled `Block`, an op on edges takes the vectors of all its sources, and returns those of its
targets, which are the first of them. On a whole graph, both are the N nodes.

An op that is made of other ops names them after a `*`, each with its plain import as the default.
Nobody passes them but the table in `backend.py`, which puts in its kernels, or a step of yours.
"""
