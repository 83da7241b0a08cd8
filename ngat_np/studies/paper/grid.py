"""Which runs each table and figure needs. A study maps each of its cells to one job a seed."""

from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from ngat_np.claims import BENCHMARKS
from ngat_np.recipes import get_recipe
from ngat_np.settings import Recipe
from ngat_np.studies.sweep import Job


class Arm(NamedTuple):
    """A row of a table, or a line of a figure."""

    model: str
    recipe: str = "paper"


Cells = dict[tuple[Any, ...], list[Job]]

CITATION = BENCHMARKS[:3]
BASELINES = ("gcn", "gat", "agnn", "jknet")
NGATS = ("np-ngat", "p-ngat")
QUOTED = ("label-propagation", "manireg", "chebnet", "sgc", "dgi", "lanczosnet", "adalnet")
BETTER = (Arm("p-ngat", "tuned"), Arm("p-ngat", "consistency"), Arm("gcn", "consistency"))
AS_WIDE: dict[str, Any] = {"hidden": 32}  # GCN under NGAT's training gets NGAT's width too
AGGREGATORS = ("none", "max", "mean", "concat", "attention")
DEPTH_MODELS = ("gcn", "ngcn", "lgcn", "p-ngat")


@dataclass(frozen=True)
class Grid:
    """The full experiments, or with `quick` a rough version of each on Cora."""

    quick: bool = False

    def datasets(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """Those of these data sets that are in this grid."""
        return ("cora",) if self.quick else names

    def jobs(
        self, dataset: str, arm: Arm, seeds: int = 10, split: str = "standard", probe: str = "",
        settings_of: str = "", **changes: Any,
    ) -> list[Job]:  # fmt: skip
        """Seeds 0, 1, ... of one arm, with its own settings or those of another model."""
        recipe = get_recipe(arm.recipe, settings_of or arm.model, dataset).changed(**changes)
        return self.seeded(dataset, arm.model, recipe, seeds, split, probe)

    def seeded(self, dataset: str, model: str, recipe: Recipe, seeds: int, *rest: str) -> list[Job]:
        """Seeds 0, 1, ... of one model and recipe. `rest` is a job's split and probe."""
        if self.quick:
            seeds, recipe = min(seeds, 2), recipe.changed(epochs=min(recipe.epochs, 150))
        return [Job(dataset, model, recipe, seed, *rest) for seed in range(seeds)]

    def table1(self) -> Cells:
        """(data set,): a run of one epoch, for the sizes that its row records."""
        return {
            (dataset,): self.jobs(dataset, Arm("p-ngat"), 1, probe="sizes", epochs=1)
            for dataset in self.datasets(BENCHMARKS)
        }

    def table2(self) -> Cells:
        """(arm, data set): every model on the standard split."""
        return {
            (arm, dataset): self.jobs(dataset, arm, **(AS_WIDE if arm == BETTER[-1] else {}))
            for arm in (*map(Arm, QUOTED + BASELINES + NGATS), *BETTER)
            for dataset in self.datasets(CITATION if arm.model in QUOTED else BENCHMARKS)
        }

    def table3(self) -> Cells:
        """(arm, data set): a new random split for each seed."""
        return {
            (arm, dataset): self.jobs(dataset, arm, split="random")
            for arm in map(Arm, BASELINES + NGATS)
            for dataset in self.datasets(CITATION)
        }

    def table4(self) -> Cells:
        """(recipe, aggregator, data set)."""
        return {
            (recipe, name, dataset): self.jobs(
                dataset, Arm("p-ngat", recipe), aggregator="auto" if name == "attention" else name
            )
            for recipe in ("paper", "tuned")
            for name in AGGREGATORS
            for dataset in self.datasets(CITATION)
        }

    def table5(self) -> Cells:
        """(recipe,) on Cora."""
        return {("paper",): self.jobs("cora", Arm("p-ngat"), probe="neighbours")}

    def fig4(self) -> Cells:
        """(arm, labels a class) on Cora. Each seed draws its own training nodes."""
        return {
            (arm, count): self.jobs("cora", arm, split=f"{count}-per-class")
            for arm in (*map(Arm, ("gcn", "agnn", "jknet", "p-ngat")), Arm("p-ngat", "tuned"))
            for count in ((5, 20, 60) if self.quick else (5, 10, 20, 30, 40, 50, 60))
        }

    def fig5(self) -> Cells:
        """(data set, model, depth, trained). All four models have P-NGAT's `paper` recipe.

        The runs that stop after one epoch show what depth does before training can resist it.
        """
        cells: Cells = {}
        depths = (2, 6, 15, 25) if self.quick else (2, 4, 6, 10, 15, 25)
        for dataset, model, depth in product(self.datasets(BENCHMARKS), DEPTH_MODELS, depths):
            jobs = partial(self.jobs, dataset, Arm(model), settings_of="p-ngat", depth=depth)
            cells[dataset, model, depth, True] = jobs(10 if dataset in CITATION[:2] else 3)
            cells[dataset, model, depth, False] = jobs(3, epochs=1)
        return cells

    def fig6(self) -> Cells:
        """(depth,) on Cora with `tuned`. Seed 0 also has t-SNE coordinates."""
        arm = Arm("p-ngat", "tuned")
        return {
            (depth,): self.jobs("cora", arm, 1, probe="tsne", depth=depth)
            + self.jobs("cora", arm, 5, probe="importance", depth=depth)[1:]
            for depth in (10, 20)
        }
