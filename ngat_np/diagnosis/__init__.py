"""From a backward's wrong numbers to the likely mistake, and to its line.

A `Problem` (problem.py) is a forward with a way to draw its inputs. cases.py makes tests of it,
attempts.py tries a backward on them, and `Diagnosis` (search.py) explains those that failed.
models/ does the same for a user's whole model, with the same changes to the code (edits.py).
"""
