"""What is scored, with which loss and which metrics. A task is one file, and a line in TASKS."""

from typing import Any

from ngat_np.errors import InputError, choose
from ngat_np.models import Model
from ngat_np.tasks.base import Task
from ngat_np.tasks.graphs import Graphs
from ngat_np.tasks.links import Links
from ngat_np.tasks.nodes import Nodes

__all__ = ["TASKS", "Nodes", "Task", "task_class", "tasks_with"]

TASKS: dict[str, type[Task]] = {"nodes": Nodes, "links": Links, "graphs": Graphs}


def task_class(name: str | None, kind: type[Model], data: Any) -> type[Task]:
    """The task of that name, or else the one that the data or the model is made for."""
    name = getattr(data, "task", kind.usual_task) if name is None else name
    name = choose("task", name, TASKS)
    fitting = [other for other, task in TASKS.items() if isinstance(data, task.takes)]
    if name in fitting:
        return TASKS[name]
    if fitting:
        raise InputError(f"this data is for the task {' or '.join(fitting)}, not {name}")
    raise InputError(
        "data comes from ng.load or a reader such as ng.from_arrays or ng.from_graphs, "
        f"and is not a {type(data).__name__}"
    )


def tasks_with(method: str) -> str:
    """The names of the tasks that can answer this question, for a message."""
    return " or ".join(name for name, task in TASKS.items() if hasattr(task, method))
