"""How often `check_model` catches a mistake in a student's model, and names its line.

    python benchmarks/check_model.py unseen          # the right models, and then every mistake
    python benchmarks/check_model.py planted_1 0 20    # the right models, and entries 0 to 19
    python benchmarks/check_model.py planted_1 20 40 --reports

All the models and mistakes are model-written. The search was improved on the three `planted_`
sets, so only `unseen/` says how it does on new ones. Each mistake is planted in a
temporary copy of the models. Times are processor time.
"""

import argparse
import importlib.util
import inspect
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import ngat_np as ng

HEDGE = re.compile(r"probably|perhaps", re.IGNORECASE)


class Outcome(NamedTuple):
    caught: bool
    planted: int  # the line of the mistake
    named: int | None  # the first line that the report names
    hedged: bool
    seconds: float
    report: str

    @property
    def located(self) -> bool:
        return self.named == self.planted

    @property
    def misled(self) -> bool:
        return self.named is not None and not self.located


def plant(models: ModuleType, name: str, right: str, wrong: str) -> tuple[str, int]:
    """The models' source with one mistake in it, and the number of that line."""
    source, scope = inspect.getsource(models), inspect.getsource(getattr(models, name))
    if right not in scope:  # then it is in a helper function
        scope = source
    if scope.count(right) != 1:
        raise ValueError(f"{right!r} stands {scope.count(right)} times in {name}, not once")
    start = source.index(scope) + scope.index(right)
    before, after = source[:start], source[start + len(right) :]
    return before + wrong + after, before.count("\n") + 1


def timed_check(model: type) -> tuple[bool, str, float]:
    """Whether the model passes, the report as a student reads it, and the time."""
    start = time.process_time()
    report = ng.check_model(model)
    return report.passed, str(report), time.process_time() - start


def try_mistake(models: ModuleType, mistake: tuple[str, ...], path: Path) -> Outcome:
    """Plant one entry of the table in a file of its own, and check that model."""
    name, right, wrong, _ = mistake
    source, line = plant(models, name, right, wrong)
    path.write_text(source, encoding="utf-8")
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)

    passed, report, seconds = timed_check(getattr(module, name))
    for sentence in report.splitlines():
        if named := re.search(r"\bline (\d+)", sentence):
            hedged = bool(HEDGE.search(sentence))
            return Outcome(not passed, line, int(named[1]), hedged, seconds, report)
    return Outcome(not passed, line, None, False, seconds, report)


def verdict(outcome: Outcome) -> str:
    """One outcome in a few words."""
    if not outcome.caught:
        return "NOT CAUGHT"
    if outcome.named is None:
        return "caught, no line"
    confidence = "hedged" if outcome.hedged else "no hedge"
    if outcome.located:
        return f"located, {confidence}"
    return f"WRONG LINE {outcome.named}, {confidence}"


def print_totals(outcomes: list[Outcome]) -> None:
    """The counts, and the median and the longest time."""
    counts = {
        "caught": sum(o.caught for o in outcomes),
        "planted line named first": sum(o.located for o in outcomes),
        "  of these, with no hedge": sum(o.located and not o.hedged for o in outcomes),
        "wrong line, with a hedge": sum(o.misled and o.hedged for o in outcomes),
        "wrong line, with no hedge": sum(o.misled and not o.hedged for o in outcomes),
        "caught, but no line": sum(o.caught and o.named is None for o in outcomes),
    }
    print(f"\nOf {len(outcomes)} model-written mistakes:")
    for label, count in counts.items():
        print(f"{label:<28}{count:>3}  {count / len(outcomes):.0%}")
    seconds = [o.seconds for o in outcomes]
    print(f"median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("set", choices=["planted_1", "planted_2", "planted_3", "unseen"])
    parser.add_argument("start", type=int, nargs="?", default=0, help="the first entry")
    parser.add_argument("stop", type=int, nargs="?", help="the entry after the last")
    parser.add_argument("--reports", action="store_true", help="print each report in full")
    args = parser.parse_args()
    models = importlib.import_module(f"{args.set}.models")
    mistakes = importlib.import_module(f"{args.set}.mistakes").MISTAKES
    numbers = range(len(mistakes))[args.start : args.stop]
    if not numbers:
        parser.error(f"that range is empty: the entries are 0 to {len(mistakes) - 1}")

    if args.start == 0:
        for name in dict.fromkeys(mistake[0] for mistake in mistakes):
            passed, _, seconds = timed_check(getattr(models, name))
            print(f"right {name:<12} {'passes' if passed else 'FAILS'} {seconds:5.1f} s")

    outcomes = []
    with tempfile.TemporaryDirectory() as folder:
        for number in numbers:
            name, _, _, kind = mistakes[number]
            outcome = try_mistake(models, mistakes[number], Path(folder, f"student_{number}.py"))
            outcomes.append(outcome)
            entry = f"{number:>2} {name:<12} {kind:<21} line {outcome.planted:<4}"
            print(f"{entry}{outcome.seconds:5.1f} s  {verdict(outcome)}", flush=True)
            if args.reports:
                print(outcome.report, end="\n\n")
    print_totals(outcomes)


if __name__ == "__main__":
    main()
