"""What separates the cells of a text table. This file does without pandas, which loads slowly."""

import csv
import re

SEPARATORS = "\t;,|"  # ties go to the first: a table with semicolons may have decimal commas


def guess_separator(lines: list[str]) -> str:
    """The one that splits most lines. Spaces count only if no other does, and they split all."""
    lines = [line[:10_000] for line in lines]  # a row of a large matrix is too long for one cell
    splits = {s: sum(len(cells_of(line, s)) > 1 for line in lines) for s in SEPARATORS + " "}
    bare = [re.sub(r"(?<=[,;])\s+", "", line.strip()) for line in lines]  # tabs may only pad
    best = max(SEPARATORS, key=lambda s: (splits[s], sum(s in line for line in bare)))
    return " " if 2 * splits[best] < len(lines) == splits[" "] else best


def cells_of(line: str, separator: str) -> list[str]:
    """One line's cells, without their quotes and the spaces around them."""
    (row,) = csv.reader([line], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in row]
