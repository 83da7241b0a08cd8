"""The files of the repository that make up the course. setup.py copies them into a wheel."""

from pathlib import Path

PATTERNS = (
    "README.md", "CHANGELOG.md", "LICENSE", "notebooks/*.ipynb", "notebooks/*.py", "docs/*.md",
    "docs/playground.html", "docs/book/*.*", "figures/*.png", "figures/*.csv", "benchmarks/*.py",
)  # fmt: skip
PACKAGE = Path(__file__).parents[1]
IN_WHEEL = Path("course", "book")  # their folder inside the package


def course_files(root: Path) -> list[Path]:
    """Those that lie below `root`."""
    return sorted(path for pattern in PATTERNS for path in root.glob(pattern))
