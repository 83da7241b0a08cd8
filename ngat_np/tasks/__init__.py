"""What is scored, with which loss and which metric: nodes, links or whole graphs."""

from typing import Any

from ngat_np.errors import choose
from ngat_np.models import Model
from ngat_np.tasks.base import Task
from ngat_np.tasks.nodes import Nodes

TASKS: dict[str, type[Task]] = {"nodes": Nodes}


def task_class(name: str | None, kind: type[Model], data: Any) -> type[Task]:
    """The task of that name, or else the one that the data or the model is made for."""
    return TASKS[choose("task", getattr(data, "task", kind.task) if name is None else name, TASKS)]
