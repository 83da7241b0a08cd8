"""From a backward's wrong numbers to the likely mistake, and to its line.

A `Problem` (problem.py) is a forward with a way to draw its inputs. cases.py makes tests of it,
attempts.py tries a backward on them, and `Diagnosis` (search.py) explains those that failed.
"""
