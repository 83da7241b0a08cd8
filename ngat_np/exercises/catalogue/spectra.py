"""Mistakes in going back through Chebyshev's recurrence."""

from typing import Any

from ngat_np.arrays import Array
from ngat_np.exercises.catalogue.entry import Slips, enter

CHEBYSHEV = {
    "no_two": "You leave out the 2 in t_k = 2 S t_(k-1) - t_(k-2).",
    "first_doubled": "You double the first step too, but t_1 = S x has no factor 2.",
    "one_back_only": "A term passes its gradient to the one before it, but not to the one two "
    "back, which was subtracted.",
    "added": "You add d_t_k to d_t_(k-2). That term was subtracted, so its gradient is too.",
    "as_given": "Each term passes on only its row of d_terms, and not what it collects from the "
    "later terms. Go from k = K down, and pass on the sum.",
    "last_only": "Only the last term's gradient counts. Every term is an output, and starts with "
    "its own row of d_terms.",
    "x_not_a_term": "You leave out d_terms[0]. The first term is x itself.",
    "first_step_skipped": "Your loop stops at k = 2. The gradient of t_1 = S x has yet to reach x.",
}


def chebyshev(slips: Slips, d_terms: Array, cache: Any) -> Array:
    d = d_terms.copy()
    d[:-1] *= "last_only" not in slips
    d[0] *= "x_not_a_term" not in slips
    passing = d.copy() if "as_given" in slips else d
    for k in reversed(range(2 if "first_step_skipped" in slips else 1, len(d))):
        graph, weights, _ = cache.shifts[k - 1]
        doubled = "first_doubled" in slips if k == 1 else "no_two" not in slips
        d[k - 1] += (1 + doubled) * (graph.matrix(weights).T @ passing[k])
        if k > 1 and "one_back_only" not in slips:
            d[k - 2] += passing[k] if "added" in slips else -passing[k]
    return d[0]


enter("chebyshev", chebyshev, CHEBYSHEV)
