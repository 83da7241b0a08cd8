"""What to tell a user whose model has failed: the first wrong pair of methods, and its line."""

import os
from pathlib import Path

from ngat_np.diagnosis.models.calls import Call, record
from ngat_np.diagnosis.models.intermediates import first_wrong_gradient
from ngat_np.diagnosis.models.mending import Mend, Search
from ngat_np.diagnosis.source import shown
from ngat_np.diagnosis.watch import line_in
from ngat_np.gradcheck.cases import op_arguments, small_graph
from ngat_np.models.contract import is_users, names_in, users_functions
from ngat_np.tasks import Task
from ngat_np.training.checks import check_op


def findings(failed: Task, others: list[Task], problem: str) -> list[str]:
    """The cause of the failure on one input. A mend has to hold on the `others` too.

    `problem` is what the report already says, if no numbers could be compared.
    """
    if "not smooth" in problem:  # finite differences are then no judge
        return []
    model = failed.model.encoder
    checkable = op_arguments(small_graph())
    for name in dict.fromkeys(entry.removesuffix("_backward") for entry in model.ops.swapped):
        if name in checkable and not check_op(model.ops, name):
            return [f"The first wrong pair is your table's {name} and {name}_backward."]

    before = dict(vars(model))
    calls = record(failed)
    backwards = [f for f in users_functions(type(model)) if f.__name__.endswith("backward")]
    read = {name for function in backwards for name in names_in(function.__code__)} - {"params"}
    if kept := [k for k, x in vars(model).items() if k in read and x is not before.get(k)]:
        return [
            f"Your forward leaves `self.{kept[0]}` on the model, where the next call overwrites it "
            "before the backward reads it. Put it into the cache instead."
        ]
    if not calls and "reshape" in problem:
        return [f"The check has hidden={model.recipe.hidden}. Pass another if your model needs it."]
    return _located([call for call in calls if call.d_out is not None], others, problem)


def _located(calls: list[Call], others: list[Task], problem: str) -> list[str]:
    """The first wrong pair, and the lines in which a change mends it or else the whole model."""
    if not calls:
        return []
    # A backward that has raised returned nothing. The whole model is last, and is wrong.
    wrong = [call for call in calls if call.returned is None or call.wrong(call.returned)]
    first, whole = (wrong or calls[-1:])[0], calls[-1]
    kind = type(first.model)
    found = [_verdict(first, calls)] if first is not whole or is_users(kind, "backward") else []
    if first is not whole and not is_users(kind, first.backward):
        return found

    every = calls + [call for work in others for call in record(work) if call.d_out is not None]
    wholes = [call for call in every if call.backward == whole.backward]
    alike = [call for call in every if call.backward == first.backward and call is not first]
    search = Search([first, *alike], wholes, 1)
    if search.known and not search.trees:
        return [*found, "Python has no source for your methods, so no line can be named."]
    mends = search.mends()
    settled = first is whole or any(mend.whole for mend in mends)
    if not settled and (better := Search(wholes, [], 0.4).mends()):  # the pair was misjudged
        return _lines(better)
    if mends:
        return [*found, *_lines(mends)]
    if problem and not problem.startswith("relative error"):
        return found
    found.append("No one small change mends it, so the line cannot be told for sure.")
    if search.values and (statement := first_wrong_gradient(search.suspects)):
        where = line_in(search.backward.__code__.co_filename, statement.lineno)
        found.append(
            f"Perhaps it is {where} of {first.backward}, or a function that it calls: "
            f"{shown(statement)} is the first whose result was not found to be a true gradient."
        )
    return found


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
    if not mends[0].whole:
        return [f"Probably here. {texts[0]}", "That mends this pair, but another mistake remains."]
    if len(mends) == 1:
        first = f"Probably here. {texts[0]}" if mends[0].adds else texts[0]
        return [first, "With that one change, the model agrees with finite differences."]
    places = [line_in(mend.function.__code__.co_filename, mend.edit.line) for mend in mends[1:]]
    others = " or ".join(dict.fromkeys(places))
    return [
        f"Probably here. {texts[0]}",
        f"That is not certain, since a change in {others} mends it too.",
    ]


def _file(mend: Mend) -> str:
    name = mend.function.__code__.co_filename
    return f"{Path(name).name}, " if os.path.isfile(name) and "ipykernel" not in name else ""
