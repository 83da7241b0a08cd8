"""What to tell a user whose model has failed: the first wrong pair of methods, and its line."""

import os
from pathlib import Path

from ngat_np.diagnosis.models.calls import Call, record
from ngat_np.diagnosis.models.mending import Mend, Search
from ngat_np.diagnosis.watch import line_in
from ngat_np.gradcheck.cases import op_arguments, small_graph
from ngat_np.models.contract import is_users
from ngat_np.tasks import Task
from ngat_np.training.checks import check_op


def findings(failed: Task, others: list[Task]) -> list[str]:
    """The cause of the failure on one input. A mend has to hold on the `others` too."""
    model = failed.model.encoder
    checkable = op_arguments(small_graph())
    for name in dict.fromkeys(entry.removesuffix("_backward") for entry in model.ops.swapped):
        if name in checkable and not check_op(model.ops, name):
            return [f"The first wrong pair is your table's {name} and {name}_backward."]

    before = dict(vars(model))
    calls = record(failed)
    found = [
        f"Your forward leaves `self.{name}` on the model, where the next call overwrites it. If "
        "the backward reads it, put it into the cache instead."
        for name, value in vars(model).items()
        if name != "params" and value is not before.get(name)
    ]
    # A pair whose backward has raised returned nothing. The whole model, at the end, is wrong.
    judged = [call for call in calls if call.d_out is not None]
    wrong = [call for call in judged if call.returned is None or call.wrong(call.returned)]
    if not judged or found:
        return found
    first, whole = (wrong or judged[-1:])[0], judged[-1]
    if first is not whole or is_users(type(model), "backward"):
        found.append(_verdict(first, calls))
    if first is not whole and not is_users(type(model), first.backward):
        return found

    elsewhere = [call for work in others for call in record(work) if call.d_out is not None]
    for suspect in dict.fromkeys([first, whole]):
        alike = [call for call in judged + elsewhere if call.backward == suspect.backward]
        search = Search(list(dict.fromkeys([suspect, *alike])), 1 if suspect is first else 0.4)
        if not search.trees:
            return [*found, "Python has no source for your methods, so no line can be named."]
        if mends := search.mends():
            return [*found, *_lines(mends)]
    return [*found, "No one small change mends it, so the line cannot be told. There may be two."]


def _verdict(call: Call, calls: list[Call]) -> str:
    pair = f"{call.forward} and {call.backward}"
    if not is_users(type(call.model), call.backward):
        return f"You changed {call.forward}, but it has no {call.backward} of its own to match."
    right = [one.forward for one in calls[: calls.index(call)] if one.d_out is not None]
    right = [name for name in dict.fromkeys(right) if name != call.forward]
    text = f"The first wrong pair is {pair}"
    if call.returned is not None and (paths := call.wrong(call.returned)):
        text += f", in {_results(paths)}"
    return text + (f". Checked alone, no fault shows in {', '.join(right)}." if right else ".")


def _results(paths: list[tuple]) -> str:
    names = [path[-1] for path in paths if path and isinstance(path[-1], str)]
    places = [
        f"result {p[0] + 1}" if p else "its result" for p in paths if not p or p[-1] not in names
    ]
    gradients = [f"the gradient of {', '.join(names)}"] if names else []
    return " and ".join([*dict.fromkeys(places), *gradients])


def _lines(mends: list[Mend]) -> list[str]:
    """With several lines that would each mend it, the numbers cannot tell which one is meant."""
    texts = [
        f"In {_file(mend)}{mend.function.__name__}, {mend.message[0].lower()}{mend.message[1:]}"
        for mend in mends
    ]
    if len(mends) == 1:
        first = f"Probably here. {texts[0]}" if mends[0].adds else texts[0]
        return [first, "With that one change, the pair agrees with finite differences."]
    places = [line_in(mend.function.__code__.co_filename, mend.line) for mend in mends[1:]]
    others = " or ".join(dict.fromkeys(places))
    return [
        f"Probably here. {texts[0]}",
        f"The numbers cannot settle that, since a change in {others} mends it too.",
    ]


def _file(mend: Mend) -> str:
    name = mend.function.__code__.co_filename
    return f"{Path(name).name}, " if os.path.isfile(name) and "ipykernel" not in name else ""
