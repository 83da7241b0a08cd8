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

    @property
    def passed(self) -> bool:
        """Whether every test was passed."""
        return self.status == PASSED

    def __bool__(self) -> bool:
        return self.passed

    @property
    def headline(self) -> str:
        """The verdict and its first reason, on one line."""
        reason = " ".join((self.mistakes or [self.problem])[0].split())
        return f"{self.name}: {self.status}" + (f". {reason}" if reason else "")

    def figure(self) -> "Figure | None":
        """The drawing of the smallest failure, if it has wrong numbers to mark."""
        return self.example.figure() if self.example else None

    def plain(self) -> dict[str, Any]:
        """As lists, text and numbers. Unlike a pickle, JSON is safe to take from a student."""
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
        return found + [("Flagged", f"it {flag}.") for flag in self.flags]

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

    def __repr__(self) -> str:
        return "\n".join([*map(repr, self.values()), self.summary()])

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        return "".join(r._repr_html_() for r in self.values()) + f"<p>{self.summary()}</p>"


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
