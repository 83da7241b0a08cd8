"""Finished runs, one row of a CSV each, found again by their full settings and their code."""

import csv
import io
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

import ngat_np
from ngat_np.errors import InputError
from ngat_np.metrics import SCORES
from ngat_np.models import MODELS
from ngat_np.runs.spreadsheet import as_text, write_csv
from ngat_np.runs.staging import DRAFT, locked
from ngat_np.settings import Recipe
from ngat_np.studies.sweep.jobs import Job
from ngat_np.studies.sweep.provenance import fingerprint, package_fingerprint

FORMAT = 3
_JOB = ["dataset", "model", "seed", "split", "probe"]
_DEFAULTS = Recipe().as_dict()  # a setting that a file does not know had its default: "off"
_MEASURED = ["epochs_run", "best_epoch", *SCORES, "spread", "details"]
_COLUMNS = ["format", "version", "code", *_JOB, *_DEFAULTS, "own_settings", *_MEASURED]
_HEADER = (",".join(_COLUMNS) + "\n").encode()

Row = dict[str, str]


class Results(dict[Job, dict[str, Any]]):
    """What was measured for each job, by today's code or by a release. The file keeps every row.

    Without a path, the rows stay in memory. So does an "error", so that its job is tried again.
    """

    def __init__(self, path: Path | None = None, classes: Mapping[str, type] = MODELS) -> None:
        super().__init__()
        self.path = path
        self.releases: dict[Job, str] = {}  # of the rows that today's code did not make
        if path is None:
            return
        package = package_fingerprint()
        self._codes = {
            name: fingerprint(package, kind) for name, kind in {**MODELS, **classes}.items()
        }
        self._other_code = fingerprint(package, None)
        for row in _read(path):
            job, measured = _parse(row)
            if row["code"] == self._code(job):
                self[job] = measured
                self.releases.pop(job, None)
            # Nothing tells whether a user's own class was the same under that release.
            elif (
                _release(row)
                and job not in self
                and (job.model in MODELS or job.model not in classes)
            ):
                self[job], self.releases[job] = measured, _release(row)

    def add(self, job: Job, measured: dict[str, Any]) -> None:
        """Keep one more row, on disk at once. Other sweeps may be adding to the same file."""
        self[job] = measured
        if self.path is None or "error" in measured:
            return
        row = {"format": FORMAT, "version": ngat_np.__version__, "code": self._code(job)}
        row |= job.columns() | {"dataset": _escape(job.dataset), "model": _escape(job.model)}
        row["own_settings"] = json.dumps(dict(job.recipe.own)) if job.recipe.own else ""
        row |= {name: json.dumps(x, separators=(",", ":")) for name, x in measured.items()}
        path = self.path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        with locked(path.parent):
            if _can_append(path):
                write_csv(_table([row]), path, mode="a", header=False)
            else:  # a new file, one with a broken last line, or one with other columns
                draft = path.with_name(f"{DRAFT}.csv")
                write_csv(_table([*_read(path), row]), draft)
                draft.replace(path)

    def made_by(self, jobs: Iterable[Job]) -> str:
        """A sentence that names the releases behind these rows, or "" if today's code made all."""
        jobs = set(jobs)
        names = [self.releases[job] for job in jobs if job in self.releases]
        if not names:
            return ""
        share = "These" if len(names) == len(jobs) else f"{len(names):,} of these {len(jobs):,}"
        return f"{share} runs were stored by ngat_np {' and '.join(sorted(set(names)))}."

    def _code(self, job: Job) -> str:
        return self._codes.get(job.model, self._other_code)


def _release(row: Row) -> str:
    """The name under which a row of other code is shown. It has none if this version was edited."""
    if not row["code"]:
        return row["version"] or "0.1.0"  # the first release did not write its version
    return "" if row["version"] == ngat_np.__version__ else f"{row['version']}+{row['code']}"


def _read(path: Path) -> list[Row]:
    text = path.read_bytes().decode("utf-8-sig", "replace") if path.exists() else ""
    try:
        return _rows(text, path)
    except InputError:
        whole_lines, _, last = text.rpartition("\n")
        if not (last and whole_lines):
            raise
        return _rows(whole_lines, path)  # a sweep was killed while it wrote the last row


def _rows(text: str, path: Path) -> list[Row]:
    """With every one of today's columns, and checked."""
    if not text.strip():
        return []
    line, rows = 1, []
    try:
        table = pd.read_csv(
            io.StringIO(text, newline=""), sep=None, engine="python", dtype=str, header=None,
            keep_default_na=False, skip_blank_lines=False,
        )  # fmt: skip
        titles, *lines = table.fillna("").to_numpy().tolist()
        names = [title.strip().lower() for title in titles]
        if odd := sorted({"format", *_JOB} - {*names} or {*names} - {*_COLUMNS, ""}):
            raise ValueError(f"its header does not fit, at {odd[0]!r}")
        blank = dict.fromkeys(_COLUMNS, "") | {name: str(x) for name, x in _DEFAULTS.items()}
        for cells in lines:
            line += 1
            if "".join(cells).strip():
                rows.append(blank | dict(zip(names, cells)))
                _parse(rows[-1])
    except (ValueError, csv.Error) as error:
        raise InputError(
            f"{path}, line {line}: this is not what a sweep writes ({error}). "
            "Mend the file, or name another."
        ) from None
    return rows


def _parse(row: Row) -> tuple[Job, dict[str, Any]]:
    if int(row["format"]) > FORMAT:
        raise ValueError(f"format {row['format']} is from a later release")
    if not row["details"]:  # the last column
        raise ValueError("the row ends early")
    own = json.loads(row["own_settings"] or "{}")
    if not (isinstance(own, dict) and all(isinstance(x, int | float) for x in own.values())):
        raise ValueError("own_settings must hold numbers by name")
    settings = {name: type(value)(row[name]) for name, value in _DEFAULTS.items()}
    recipe = Recipe(**settings, own=tuple(sorted(own.items())))
    dataset, model = (row[name].removeprefix("'") for name in ("dataset", "model"))
    job = Job(dataset, model, recipe, int(row["seed"]), row["split"], row["probe"])
    return job, {name: json.loads(row[name]) for name in _MEASURED if row[name]}


def _escape(name: str) -> str:
    """Reading takes one apostrophe away, so a name that has its own gets another."""
    return f"'{name}" if name.startswith("'") else as_text(name)


def _table(rows: list[Any]) -> pd.DataFrame:
    return pd.DataFrame(
        [[str(row.get(name, "")) for name in _COLUMNS] for row in rows], columns=_COLUMNS
    )


def _can_append(path: Path) -> bool:
    if not path.exists():
        return False
    with path.open("rb") as file:
        if file.readline() != _HEADER:
            return False
        file.seek(-1, os.SEEK_END)
        return file.read() == b"\n"
