"""What a reader understood, kept as lines to show the user."""

from collections.abc import Sequence


class Notes(list[tuple[str, str]]):
    """Pairs of a topic and a remark. Printed, they form two columns."""

    def add(self, topic: str, text: str) -> None:
        """Put the remark after the others on its topic."""
        same = [at for at, (other, _) in enumerate(self) if other == topic]
        self.insert(same[-1] + 1 if same else len(self), (topic, text))

    def __str__(self) -> str:
        above = ["", *(topic for topic, _ in self)]
        return "\n".join(
            f"{'' if topic == last else topic:<15}{text}"
            for (topic, text), last in zip(self, above)
        )

    __repr__ = __str__


def count(number: int, noun: str, plural: str = "") -> str:
    """1 node, 1,200 nodes."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(items: Sequence[str], limit: int = 8) -> str:
    """The first few, and how many more there are."""
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + more


def quote(text: str) -> str:
    """A user's text for a message: in quotes, on one line, and short."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
