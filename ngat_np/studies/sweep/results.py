"""Finished runs, one row of a CSV each, found again by their full settings."""

import csv
import io
import json
import os
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import ngat_np
from ngat_np.data.separators import guess_separator
from ngat_np.errors import InputError
from ngat_np.metrics import SCORES
from ngat_np.settings import Recipe
from ngat_np.studies.sweep.jobs import Job

FORMAT = 1
_JOB = ["dataset", "model", "seed", "split", "probe"]
_MEASURED = ["epochs_run", "best_epoch", *SCORES, "spread", "details"]
_COLUMNS = ["format", "version", *_JOB, *(item.name for item in fields(Recipe)), *_MEASURED]


class Results(dict[Job, dict[str, Any]]):
    """What was measured for each job. Rows that no study asks for any more are kept.

    Without a path, the rows stay in memory. So does an "error", so that its job is tried again.
    """

    def __init__(self, path: Path | None = None) -> None:
        super().__init__()
        self.path = path
        self.versions: dict[Job, str] = {}  # of the package that made each row, if it is known
        self._text = path.read_text("utf-8-sig", errors="replace") if path and path.exists() else ""
        lines = self._text.splitlines(keepends=True)
        separator = guess_separator(lines[:5])  # a spreadsheet may have changed it
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        header = [name.strip().lower() for name in next(reader, [])]
        for cells in reader:
            row = {name: cell.strip() for name, cell in zip(header, cells) if name}
            if not "".join(cells).strip():
                continue
            try:
                job, measured = _parse(row)
            except (ValueError, KeyError, TypeError) as error:
                if 2 <= reader.line_num == len(lines) and not lines[-1].endswith("\n") and self:
                    break  # the sweep was killed while it wrote this row
                raise InputError(
                    f"{path}, line {reader.line_num}: not a row of results as a sweep writes "
                    f"them, under a header on line 1 ({error!r}). "
                    "Mend the file or move it away."
                ) from None
            self[job], self.versions[job] = measured, row.get("version", "")
        if not self and any(header) and not {"format", *_JOB} <= set(header):
            raise InputError(f"{path} is not a sweep's file, and would be lost. Name another.")

    def add(self, job: Job, measured: dict[str, Any]) -> None:
        """Keep one more row, on disk at once."""
        self[job], self.versions[job] = measured, ngat_np.__version__
        if self.path is None or "error" in measured:
            return
        if self._text.startswith(_line(_COLUMNS)) and self._text.endswith("\n"):
            with self.path.open("a", encoding="utf-8", newline="") as file:
                file.write(self._row(job))
            return
        # A new file, one with a broken last line, or one from before a setting was added.
        finished = [job for job in self if "error" not in self[job]]
        self._text = _line(_COLUMNS) + "".join(map(self._row, finished))
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_suffix(".part")
        draft.write_text(self._text, "utf-8", newline="")
        os.replace(draft, self.path)

    def _row(self, job: Job) -> str:
        cells = {name: json.dumps(x, separators=(",", ":")) for name, x in self[job].items()}
        row = {"format": FORMAT, "version": self.versions.get(job, ""), **job.columns(), **cells}
        return _line([row.get(name, "") for name in _COLUMNS])


def _parse(row: dict[str, str]) -> tuple[Job, dict[str, Any]]:
    if unknown := sorted(set(row) - set(_COLUMNS)):
        raise ValueError(f"unknown column {unknown[0]}")
    if int(row["format"]) != FORMAT:
        raise ValueError(f"format {row['format']} is from a later release")
    # A setting that the file does not know had its default, which is always "off".
    settings = {key: type(value)(row[key]) for key, value in asdict(Recipe()).items() if key in row}
    recipe = Recipe(**settings)
    job = Job(row["dataset"], row["model"], recipe, int(row["seed"]), row["split"], row["probe"])
    if not row.get("details"):  # the last column
        raise ValueError("the row ends early")
    return job, {name: json.loads(row[name]) for name in _MEASURED if row.get(name)}


def _line(cells: list[Any]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(cells)
    return text.getvalue()
