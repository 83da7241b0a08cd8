"""What is scored, with which loss and which metrics. A task is one file, and a line in TASKS."""

from typing import Any

from ngat_np.data.sides import sides_of
from ngat_np.errors import InputError, choose
from ngat_np.models import NGAT, Model, model_class
from ngat_np.tasks.base import Task
from ngat_np.tasks.embed import Embed
from ngat_np.tasks.graphs import Graphs
from ngat_np.tasks.links import Links
from ngat_np.tasks.nodes import Nodes
from ngat_np.tasks.ranking import Ranking

__all__ = ["TASKS", "Nodes", "Task", "model_for", "task_class", "tasks_with"]

TASKS: dict[str, type[Task]] = {"nodes": Nodes, "links": Links, "graphs": Graphs, "embed": Embed}


def task_class(name: str | None, kind: type[Model], data: Any) -> type[Task]:
    """The task of that name, or else the one that the data or the model is made for."""
    two_sided = sides_of(data) is not None
    if name is None:
        name = getattr(data, "task", kind.usual_task)
        if name == "nodes" and not getattr(data, "n_classes", True):
            name = kind.unlabelled_task or ("links" if two_sided else name)
    name = choose("task", name, TASKS)
    fitting = [other for other, task in TASKS.items() if isinstance(data, task.takes)]
    if name in fitting:
        return Ranking if two_sided and name == Ranking.name else TASKS[name]
    if fitting:
        raise InputError(f"this data is for the task {' or '.join(fitting)}, not {name}")
    raise InputError(
        "data comes from ng.load or a reader such as ng.from_arrays or ng.from_graphs, "
        f"and is not a {type(data).__name__}"
    )


def model_for(model: str | type[Model] | None, task: str | None, data: Any) -> type[Model]:
    """The class of the named model, or else of the one that suits the data or its task."""
    if model is None:
        chosen = task_class(task, NGAT, data)
        model = getattr(data, "usual_model", chosen.usual_model)
        if model_class(model) is NGAT and chosen.nodes_of(data).graph.n_edge_features:
            model = "ngat-plus"  # NGAT has no place for them
    return model_class(model)


def tasks_with(method: str) -> str:
    """The names of the tasks that can answer this question, for a message."""
    return " or ".join(name for name, task in TASKS.items() if hasattr(task, method))
