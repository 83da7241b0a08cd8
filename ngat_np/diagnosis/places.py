"""Places in a function's syntax tree, and changes to them that can be taken back."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ngat_np.diagnosis.source import shown


class Slot(NamedTuple):
    """A place in a tree, with the statement around it."""

    parent: Any
    field: str
    position: int | None
    statement: ast.stmt

    @property
    def node(self) -> Any:
        """What stands there now."""
        value = getattr(self.parent, self.field)
        return value if self.position is None else value[self.position]

    def put(self, node: Any) -> None:
        """Make that something else."""
        if self.position is None:
            setattr(self.parent, self.field, node)
        else:
            getattr(self.parent, self.field)[self.position] = node


class Edit(NamedTuple):
    """New code for some places, and what was wrong with the first if that mends the function."""

    changes: list[tuple[Slot, Any]]
    fault: str
    keeps_all: bool = False  # it drops nothing, so it cannot hide another mistake

    @contextmanager
    def applied(self) -> Iterator[None]:
        """The tree has the change while this is open."""
        old = [slot.node for slot, _ in self.changes]
        self.apply()
        try:
            yield
        finally:
            for (slot, _), node in reversed(list(zip(self.changes, old))):
                slot.put(node)

    def apply(self) -> None:
        """Make the change."""
        for slot, new in self.changes:
            new = ast.parse(new, mode="eval").body if isinstance(new, str) else new
            if not hasattr(new, "lineno"):
                ast.fix_missing_locations(ast.copy_location(new, slot.statement))
            slot.put(new)

    @property
    def message(self) -> str:
        """The finding. Ask for it while the change is not made."""
        slot = self.changes[0][0]
        code, statement = shown(slot.node), shown(slot.statement)
        what = code if code == statement or len(code) > 30 else f"in {statement}, {code}"
        return f"Line {slot.statement.lineno}: {what} {self.fault}".rstrip(".") + "."


def slots(node: Any, statement: ast.stmt | None = None) -> Iterator[Slot]:
    """Every statement and expression in a function's body, from the top down."""
    for field, value in ast.iter_fields(node):
        for k, child in enumerate(value) if isinstance(value, list) else [(None, value)]:
            around = child if isinstance(child, ast.stmt) else statement
            if isinstance(child, ast.AST) and around and not isinstance(child, ast.arguments):
                if isinstance(child, ast.stmt | ast.expr):
                    yield Slot(node, field, k, around)
                yield from slots(child, around)
