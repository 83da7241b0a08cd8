"""What an exercise consists of."""

from dataclasses import dataclass

from ngat_np.diagnosis.problem import Problem

# Of the tests. A folder keeps its edition, so that an upgrade in mid-term takes no marks away.
EDITION = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class Exercise(Problem):
    """A problem, with what a student is told about it."""

    task: str
    hints: tuple[str, ...]
    off_limits: tuple[str, ...] = ()  # other functions of the package that are the solution
    source: str = ""  # the file that defines it, if it is made from a forward alone
    key: str = ""  # the solution that came with that file, which is never handed out
