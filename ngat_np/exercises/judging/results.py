"""A verdict, as plain text and as a notebook's rich output."""

import base64
import io
import textwrap
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any

from ngat_np.exercises.judging.example import Example

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PASSED, FAILED, NOT_STARTED = "passed", "failed", "not started"
COPIED = "calls the package's own solution"
NUMERIC = "appears to use finite differences"
# These two say that a failure may not be the student's.
UNFINISHED = "could not be run to its end on this machine"
OTHER_PROBLEM = "may answer another student's problem"
NO_MATCH = "None of the known mistakes or general signs fits your numbers."
_COLOURS = {PASSED: "#009E73", FAILED: "#D55E00", NOT_STARTED: "#999999"}


@dataclass(repr=False)
class Result:
    """The verdict on one exercise."""

    name: str
    status: str
    problem: str = ""  # why there was no answer, with the student's line
    mistakes: list[str] = field(default_factory=list)
    example: Example | None = None
    law: str = ""
    flags: list[str] = field(default_factory=list)
    runs: bool = True  # it always returns arrays of the right shapes
    file: str = ""  # that was judged
    cells: list[int] = field(default_factory=list)  # of a notebook: those that had run by then
    forgiving: bool = False  # each of those cells went on after a statement that failed

    @property
    def passed(self) -> bool:
        """Whether every test was passed."""
        return self.status == PASSED

    def __bool__(self) -> bool:
        return self.passed

    @property
    def undecided(self) -> bool:
        """Whether the points are for the instructor to decide."""
        return bool(self.flags if self.passed else {UNFINISHED, OTHER_PROBLEM} & {*self.flags})

    def mark(self, points: float) -> float:
        """Show this verdict in a notebook, and return what it earns, which nbgrader reads."""
        from IPython.display import display

        display(self)
        return points if self.passed and not self.undecided else 0

    def explain(self, mistakes: list[str], meaningless: bool) -> None:
        """Add what the diagnosis found. Numbers that mean nothing break no law."""
        self.mistakes, self.law = mistakes, "" if meaningless else self.law

    @property
    def headline(self) -> str:
        """The verdict and its first reason, on one line."""
        reason = " ".join((self.mistakes or [self.problem])[0].split())
        return f"{self.name}: {self.status}" + (f". {reason}" if reason else "")

    def figure(self) -> "Figure | None":
        """The drawing of the smallest failure, if it has wrong numbers to mark."""
        return self.example.figure() if self.example else None

    def plain(self) -> dict[str, Any]:
        """As lists, text and numbers, for JSON."""
        return vars(self) | {"example": self.example and self.example.plain()}

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Result":
        """The result that `plain` described."""
        example: Any = plain["example"] and Example.from_plain(plain["example"])
        return cls(**plain | {"example": example})

    def _findings(self) -> list[tuple[str, str]]:
        found = [("Likely mistake", text) for text in self.mistakes]
        if self.example and not (found or self.problem):
            found = [("Likely mistake", f"unknown. {NO_MATCH}")]
        if self.law:
            found.append(("Law broken", self.law))
        decides = " Your instructor decides on its points." if self.undecided else ""
        return found + [("Flagged", f"it {flag}.{decides}") for flag in self.flags]

    def __repr__(self) -> str:
        lines = self.problem.splitlines()
        for label, text in self._findings():
            lines += textwrap.wrap(f"{label}: {text}", 96, subsequent_indent="  ")
        if example := self.example:
            lines += [f"Smallest failure: {example.title}", *(f"  {x}" for x in example.given())]
            head = (example.name, "expected", "" if example.actual is None else "yours", False)
            rows = [head, *example.rows()]
            a, b, c = (max(len(row[k]) for row in rows) for k in range(3))  # type: ignore[arg-type]
            for place, expected, actual, wrong in rows:
                mark = "  <- wrong" if wrong else ""
                lines.append(f"  {place:{a}}  {expected:>{b}}    {actual:>{c}}{mark}".rstrip())
            if example.printed:
                lines += ["Your code printed:", *(f"  {x}" for x in example.printed.splitlines())]
        return "\n".join([f"{self.name}: {self.status}", *(f"  {line}" for line in lines)])

    def _repr_html_(self) -> str:
        parts = [f"<b>{escape(self.name)}: {self.status}</b>"]
        if self.problem:
            parts.append(_pre(self.problem))
        parts += [f"<p><b>{label}:</b> {escape(text)}</p>" for label, text in self._findings()]
        if example := self.example:
            parts.append(f"<p><b>Smallest failure:</b> {example.title}</p>")
            parts.append(_pre("\n".join(example.given())))
            rows = "\n".join(f"{place}: {want}" for place, want, _, _ in example.rows())
            if figure := example.figure():
                wrong = [f"{p}: expected {e}, yours {a}" for p, e, a, bad in example.rows() if bad]
                parts.append(image(figure, f"{example.name}. {'; '.join(wrong)}"))
            else:
                parts.append(_pre(f"expected {example.name}\n{rows}"))
            if example.printed:
                parts.append(f"<p><b>Your code printed:</b></p>{_pre(example.printed)}")
        style = f"border-left: 4px solid {_COLOURS[self.status]}; padding: 2px 10px; margin: 4px 0"
        return f'<div style="{style}">{"".join(parts)}</div>'


class Results(dict[str, Result]):
    """The verdicts on a folder, by name."""

    def __init__(self, *results: Any, points: dict[str, float] | None = None) -> None:
        super().__init__(*results)
        self.points = points or {}  # what each is worth, if the mark is to be shown

    @property
    def passed(self) -> bool:
        """Whether every exercise was passed."""
        return all(self.values())

    def __bool__(self) -> bool:
        return self.passed

    def summary(self) -> str:
        """How many there are of each kind."""
        statuses = [result.status for result in self.values()]
        return ", ".join(f"{statuses.count(status)} {status}" for status in _COLOURS)

    def mark(self) -> str:
        """The points so far, and those that the instructor has to decide on."""
        earned = sum(p for name, p in self.points.items() if self[name] and not self[name].flags)
        undecided = sum(p for name, p in self.points.items() if self[name].undecided)
        more = f", and {undecided:g} for the instructor to decide" if undecided else ""
        return f"Mark: {earned:g} of {sum(self.points.values()):g}{more}"

    def totals(self) -> list[str]:
        """The last lines of a report."""
        return [self.mark(), self.summary()] if self.points else [self.summary()]

    def __repr__(self) -> str:
        return "\n".join([*map(repr, self.values()), *self.totals()])

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        totals = "<br>".join(self.totals())
        return "".join(r._repr_html_() for r in self.values()) + f"<p>{totals}</p>"


class Text(str):
    """A string that a notebook shows as prose, without quotes."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f"<p>{escape(self)}</p>"


def image(figure: "Figure", description: str) -> str:
    """The figure as an HTML tag."""
    png = io.BytesIO()
    figure.savefig(png, format="png")
    data, alt = base64.b64encode(png.getvalue()).decode(), escape(" ".join(description.split()))
    return f'<img src="data:image/png;base64,{data}" alt="{alt}" style="max-width: 100%">'


def _pre(text: str) -> str:
    return f'<pre style="white-space: pre-wrap">{escape(text)}</pre>'
