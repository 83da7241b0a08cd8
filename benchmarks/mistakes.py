"""How many wrong solutions the checker names rightly.

    python benchmarks/mistakes.py FOLDER

FOLDER has a file EXERCISE__anything.py for each wrong solution. It defines the exercise's
function, and its docstring says what is wrong. An added exercise's forward is in FOLDER/given/.

Whether a finding says what the docstring says takes a reader. The first run writes both side by
side into FOLDER/verdicts.csv. Put `right` or `wrong` into its last column, or `vague` for a
finding that is true but names no mistake, and run again. A verdict lapses when its finding changes.
"""

import argparse
import ast
import csv
import shutil
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from ngat_np.exercises.folder import Folder
from ngat_np.exercises.judging.worker import judge_submission

VERDICTS = {"right": "named rightly", "wrong": "named wrongly", "vague": "unknown"}
OUTCOMES = ["named rightly", "named wrongly", "unknown", "passed", "not yet read"]
COLUMNS = ["file", "mistake", "finding", "verdict"]


def judged(folder, file, seed):
    """The result that a student would get for this file."""
    name = file.stem.partition("__")[0]
    with TemporaryDirectory() as scratch:
        shutil.copy(file, Path(scratch, f"{name}.py"))
        return judge_submission(Folder(folder, {name: 1}), Path(scratch), [name], seed)[name]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    folder = args.folder.resolve()
    files, sheet = sorted(folder.glob("*__*.py")), folder / "verdicts.csv"
    if not files:
        parser.error(f"{folder} has no file named EXERCISE__anything.py")
    old = csv.DictReader(sheet.read_text("utf-8-sig").splitlines()) if sheet.exists() else []
    verdicts = {(row["file"], row["finding"]): row["verdict"].strip().lower() for row in old}

    rows, counts = [], Counter()
    for file in files:
        result = judged(folder, file, args.seed)
        finding = " | ".join(result.mistakes)
        verdict = verdicts.get((file.name, finding), "")
        outcome = VERDICTS.get(verdict, "not yet read") if finding else "unknown"
        outcome = "passed" if result.passed else outcome
        counts[outcome] += 1
        mistake = " ".join((ast.get_docstring(ast.parse(file.read_bytes())) or "").split())
        if finding:
            rows.append([file.name, mistake, finding, verdict])
        print(f"{outcome:14} {file.name}  {result.problem.partition(chr(10))[0]}".rstrip())
    with sheet.open("w", encoding="utf-8-sig", newline="") as out:
        csv.writer(out).writerows([COLUMNS, *rows])

    print(f"\nOf {len(files)} wrong solutions:")
    for outcome in OUTCOMES:
        print(f"{counts[outcome]:4} {counts[outcome] / len(files):5.0%}  {outcome}")
    if counts["not yet read"]:
        print(f"Fill in the verdicts in {sheet}, and run this again.")


if __name__ == "__main__":
    main()
