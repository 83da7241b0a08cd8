"""Whether the students' own problems are sound, and about as hard as each other.

    python benchmarks/variants.py [--count 500] [--seed 0]

No backward of them is written anywhere, so the answers here come from the forward, by complex
steps: f(x + ih) has h f'(x) as its imaginary part. That is exact, and independent of the
checker's finite differences. A mistake is a change to the forward that keeps the real part, and
sends the imaginary part astray as a student's slip would.
"""

import argparse
import ast
import re
from collections import Counter

import numpy as np

from ngat_np.diagnosis.attempts import attempt
from ngat_np.diagnosis.cases import cases_for
from ngat_np.diagnosis.watch import Watch
from ngat_np.exercises.bank.custom import from_source
from ngat_np.exercises.bank.variants import VARIANT, variant_source

STEP = 1e-30
# The forward's variable, and the slope that it is wrongly given. `x` is its right value.
MISTAKES = {
    "the target gets no gradient": ("t", "0"),
    "the source gets no gradient": ("s", "0"),
    "a wrong sign at the source": ("s", "-x.imag"),
    "the ends are swapped": ("s", "x.imag[graph.reverse]"),
    "repeated indices are lost": (
        "t",
        "x.imag * (np.diff(graph.targets, append=-1) != 0)[:, None]",
    ),
    "the self-loops are left out": ("pair", "x.imag * (graph.targets != graph.sources)[:, None]"),
    "the degrees are left out": ("hidden", "x.imag * size"),
    "g's slope is left out": ("hidden", "pair.imag"),
    "f's slope is left out": ("t s", "{'t': p[graph.targets], 's': q[graph.sources]}[name].imag"),
    "the product is taken for a sum": ("pair", "t.imag + s.imag"),
    "z gets only one of its two gradients": ("p", "(GAIN * z.real @ w_target).imag"),
    "the gain is left out": ("p", "x.imag / GAIN"),
}


def backward_of(source, variables="", slope=""):
    """The backward of this file's forward, in which these variables have that slope."""
    slope = slope.replace("GAIN", re.search(r"p = ([\d.]+)", source)[1])
    for name in variables.split():
        astray = rf"    name, x = {name!r}, \1\n    {name} = x.real + 1j * ({slope})"
        source = re.sub(rf"^    {name} = (.*)", astray, source, flags=re.MULTILINE)
    exec(source, namespace := {"__name__": __name__})

    def backward(d_out, cache):
        graph, *arrays = cache[:5]
        arrays, gradients = [x.astype(complex) for x in arrays], []
        for x in arrays:
            gradients.append(np.zeros(x.shape))
            for index in np.ndindex(x.shape):
                x[index] += 1j * STEP
                gradients[-1][index] = d_out @ namespace[VARIANT](graph, *arrays)[0].imag / STEP
                x[index] = x[index].real
        return tuple(gradients)

    return backward


def faults_of(student, seed):
    """What is wrong with this student's problem; nothing, if it is sound."""
    source = variant_source(student, seed)
    exercise = from_source(VARIANT, source, f"<{VARIANT}>")
    cases = cases_for(exercise, seed)

    def attempts(*mistake):
        backward = backward_of(source, *mistake)
        return (attempt(exercise, c, backward, exercise.forward, Watch({}, 60)) for c in cases)

    faults = []
    for name in exercise.returns:
        if any(np.isnan(case.expected[name]).any() for case in cases):
            faults.append(f"{name} is not smooth")
        if not any((np.abs(case.expected[name]) > 0.01).any() for case in cases):
            faults.append(f"{name} is always about zero")
    if not all(a.passed for a in attempts()):
        faults.append("the right answer fails")
    for text, mistake in MISTAKES.items():
        # A mistake counts as rejected only for its numbers, and not for an error in making it.
        if not any(a.well_formed and a.wrong for a in attempts(*mistake)):
            faults.append(f"passes although {text}")
    return faults


def operations(source):
    """How many products, sums and functions lie between z and the score."""
    lines = re.findall(r"^    (?:[pqts]|pair|hidden) = (.*)", source, re.MULTILINE)
    return sum(isinstance(n, ast.BinOp | ast.Call) for x in lines for n in ast.walk(ast.parse(x)))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--first", type=int, default=0, help="the number of the first student")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    students = [f"student {k}" for k in range(args.first, args.first + args.count)]
    unsound = {name: faults for name in students if (faults := faults_of(name, args.seed))}
    for name, faults in unsound.items():
        print(f"{name}: {'; '.join(faults)}")
    sources = [variant_source(name, args.seed) for name in students]
    print(f"{len(students) - len(unsound)} of {len(students)} are sound")
    print(f"{len(set(sources))} are different; each met {len(MISTAKES)} mistakes")
    print(f"Problems by operations: {dict(sorted(Counter(map(operations, sources)).items()))}")
    return int(bool(unsound))


if __name__ == "__main__":
    raise SystemExit(main())
