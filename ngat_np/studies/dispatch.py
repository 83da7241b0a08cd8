"""The public `fit`, which hands a named model to the training loop and `auto` to the race."""

from collections.abc import Callable
from typing import Any

from ngat_np.backend import Backend
from ngat_np.models import Model, is_auto
from ngat_np.settings import Recipe
from ngat_np.studies.auto import fit_auto
from ngat_np.studies.refining import best_class_weights
from ngat_np.training import Run, train


def fit(
    data: Any,
    model: str | type[Model] | None = None,
    recipe: str | Recipe = "tuned",
    seed: int = 0,
    *,
    task: str | None = None,
    backend: str | Backend = "numba",
    threads: int | None = None,
    on_epoch: Callable[[Run], None] | None = None,
    watch: bool = False,
    **settings: Any,
) -> Run:
    """Train a model with early stopping, and return the run with the best epoch's model.

    Args:
        data: A data set from `ng.load`, or from a reader such as `ng.from_tables`.
        model: A name from docs/models.md, a subclass of `ng.Model`, or "auto", which trains
            several and keeps the one that validates best. By default it is p-ngat; for molecules
            and other data with edge features ngat-plus; and for users and items lightgcn.
        recipe: The settings to start from: "tuned", "paper", "consistency" or "plain".
        seed: It fixes the first weights and the dropout, and the split if the data has several.
        task: What is scored, such as "nodes" or "links". By default the data and the model decide.
        backend: "numba", "numpy", or a table of ops from `ng.get_backend`.
        threads: How many threads the kernels use; by default one for each core, up to 8.
        on_epoch: A function that is called with the run after each epoch.
        watch: Whether the history also records the gradients and the layers, for `ng.plot_watch`.
        **settings: Values that replace the recipe's, such as `depth=10`, or those of numbers that
            the model's class declares. docs/reference.md lists the recipe's.

    Returns:
        A run. It has the trained `model`, the `history` with a number an epoch in `train_loss`,
        `val_loss`, `val_accuracy`, `seconds` and so on, and each metric of the best epoch, as in
        `val_accuracy`, `test_accuracy`, `test_auc` or `test_rmse`. A metric that does not apply is
        NaN. It also has `task`, `epochs`, `best_epoch`, `seconds_per_epoch`, `did_not_learn()`,
        and after "auto" the table `race`.

    Raises:
        InputError: If a name or value is not valid, or the model cannot work on this data.
        KeyboardInterrupt: On Ctrl-C. Once an epoch has finished, its `run` has the best state.

    Example:
        >>> data = ng.load("karate")
        >>> run = ng.fit(data, "gcn", epochs=20)
        >>> run.epochs, run.model.predict(data).shape
        (20, (34, 2))
    """
    options: dict[str, Any] = {"backend": backend, "threads": threads, "on_epoch": on_epoch}
    options["watch"] = watch
    if not is_auto(model):
        run = train(data, model, recipe, seed, task=task, **options, **settings)
        return best_class_weights(run, task=task, **options)
    run = fit_auto(data, recipe, seed, task, settings, options)
    if run.race:
        print(run.race)
    return run
