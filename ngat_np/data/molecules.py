"""A set of graphs that are molecules, and three such sets by name."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import Array
from ngat_np.data import chemistry, sources
from ngat_np.data.column_scaling import unscaled
from ngat_np.data.dataset import NO_SPLIT, Split
from ngat_np.data.download import fetch
from ngat_np.data.graph_set import VALIDATION, GraphSet
from ngat_np.data.labels import FORMS, strata
from ngat_np.data.own import OwnData
from ngat_np.data.splits import grouped_split
from ngat_np.errors import InputError
from ngat_np.graph import Graph


class Source(NamedTuple):
    file: str
    id: str  # the column of names
    label: str
    label_kind: str
    classes: list[str]


_MEASURED = "measured log solubility in mols per litre"  # the table has a predicted one too
MOLECULES = {
    "esol": Source("ESOL_delaney-processed.csv", "Compound ID", _MEASURED, "number", ["log S"]),
    "freesolv": Source("FreeSolv_SAMPL.csv", "iupac", "expt", "number", ["kcal/mol"]),
    "bbbp": Source("BBBP.csv", "name", "p_np", "class", ["0", "1"]),
}


class Molecule(NamedTuple):
    """What is kept of one, which is far smaller than RDKit's object."""

    smiles: str
    parent: str
    atoms: list[str]  # their names: C1, C2, O3
    bonds: Array  # (B, 2)
    atom_features: Array
    bond_features: Array

    @classmethod
    def of(cls, smiles: str) -> "Molecule":
        """Raises a ValueError if the text is no SMILES."""
        parsed = chemistry.parse(smiles)
        atoms, bonds = list(parsed.GetAtoms()), list(parsed.GetBonds())
        return cls(
            smiles,
            chemistry.parent_of(parsed),
            [f"{atom.GetSymbol()}{k}" for k, atom in enumerate(atoms, start=1)],
            np.array([(b.GetBeginAtomIdx(), b.GetEndAtomIdx()) for b in bonds], int).reshape(-1, 2),
            chemistry.atom_features(parsed),
            chemistry.bond_features(parsed),
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Molecules(GraphSet):
    """Molecules with the same parent are repeats, and no split that is drawn here parts them."""

    smiles: Array  # (G,) as they were written
    parents: Array  # (G,) see chemistry.parent_of
    scaffolds: Array = field(default_factory=lambda: np.empty(0))  # (G,) if the split goes by them
    splits_by_seed: bool = False  # whether each seed of a training has a split of its own

    usual_model = "ngat-plus"

    @classmethod
    def of(cls, name: str, found: list[Molecule], ids: Iterable[str], **more: Any) -> "Molecules":
        """Without a split, and without labels unless these are among the other fields."""
        names = np.array(list(_distinct(ids)), object)
        starts = np.cumsum([0, *(len(one.atoms) for one in found)])
        ends = np.vstack([one.bonds + start for one, start in zip(found, starts)])
        atoms = np.vstack([one.atom_features for one in found])
        bonds = np.vstack([one.bond_features for one in found])
        graph = Graph.from_edges(ends[:, 0], ends[:, 1], starts[-1], edge_features=bonds)
        atom_ids = [f"{g}:{atom}" for g, one in enumerate(found, start=1) for atom in one.atoms]
        nodes = OwnData(
            name, graph, csr_array(atoms), np.full(starts[-1], -1), NO_SPLIT,
            np.array(atom_ids, object), [], chemistry.ATOM_COLUMNS, unscaled(atoms.shape[1]),
        )  # fmt: skip
        smiles, parents = (np.array([one[k] for one in found], object) for k in (0, 1))
        more = {"labels": np.full(len(found), -1), "smiles": smiles, "parents": parents} | more
        return cls(name, nodes, starts, split=NO_SPLIT, ids=names, **more)

    @property
    def groups(self) -> Array:
        """(G,) equal numbers for the molecules that stay together."""
        keys = self.scaffolds if len(self.scaffolds) else self.parents
        numbers: dict[str, int] = {}
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys])

    def split_anew(self, seed: int = 0) -> "Molecules":
        """With 80% for training, and 10% each for validation and test."""
        split = grouped_split(strata(self.labels), self.groups, seed, val=0.1, test=0.1)
        if not (len(split.train) and len(split.val)):
            unit = "scaffolds (all chains share one)" if len(self.scaffolds) else "molecules"
            raise InputError(f"there are too few different {unit} to set some aside for validation")
        return replace(self, split=split)

    def by_scaffold(self, seed: int = 0) -> "Molecules":
        """With a split in which the test molecules have ring systems that training never saw."""
        scaffolds = np.array([chemistry.scaffold_of(parent) for parent in self.parents], object)
        return replace(self, scaffolds=scaffolds).split_anew(seed)

    def for_seed(self, seed: int) -> "Molecules":
        """A named set has a split for each seed, unless `split` was replaced by another."""
        if self.splits_by_seed and all(map(np.array_equal, self.split, self.split_anew().split)):
            return replace(self.split_anew(seed), splits_by_seed=False)
        return self

    def places_in(self, trained: "Molecules") -> Array:
        """(G,) for each the number of a repeat that was trained or validated on, or -1."""
        seen = {trained.parents[g]: g for g in np.concatenate(trained.split[:2])}
        return np.array([seen.get(parent, -1) for parent in self.parents])

    def summary(self) -> dict[str, str | int]:
        """Also the kind of split, if it is the harder one."""
        return super().summary() | ({"split": "scaffold"} if len(self.scaffolds) else {})

    def __repr__(self) -> str:
        text = "{name}: {graphs:,} molecules, {nodes:,} atoms, {edges:,} bonds, "
        labels = FORMS[self.label_kind].wording.format(self.n_classes)
        split = ", split by scaffold" if len(self.scaffolds) else ""
        return text.format(**self.summary()) + labels + split

    def _fold_splits(self, classes: Array, count: int, seed: int) -> Iterator[Split]:
        from sklearn.model_selection import StratifiedGroupKFold

        known, groups = np.flatnonzero(classes >= 0), self.groups
        if count > (different := len(np.unique(groups[known]))):
            raise InputError(f"{different} groups of molecules are too few for {count} folds")
        cutter = StratifiedGroupKFold(count, shuffle=True, random_state=seed % 2**32)
        for _, test in cutter.split(known, classes[known], groups[known]):
            others = classes.copy()
            others[known[test]] = -1
            yield grouped_split(others, groups, seed, VALIDATION, 0)._replace(test=known[test])


def fetch_molecules(name: str, data_dir: str | PathLike[str] | None) -> Path:
    """The set's table, which can be had without RDKit."""
    return fetch([MOLECULES[name].file], sources.MOLECULES_URL, data_dir)[0]


def load_molecules(name: str, data_dir: str | PathLike[str] | None) -> Molecules:
    """Eleven of BBBP's SMILES have an impossible atom, and are left out."""
    chemistry.rdkit()  # before anything is downloaded
    source, found, rows = MOLECULES[name], [], []
    for row in csv.DictReader(fetch_molecules(name, data_dir).read_text("latin-1").splitlines()):
        try:
            found.append(Molecule.of(row["smiles"].strip()))
        except ValueError:
            continue
        rows.append(row)
    as_label = float if source.label_kind == "number" else int
    return Molecules.of(
        name, found, (row[source.id].strip() for row in rows), classes=source.classes,
        labels=np.array([as_label(row[source.label]) for row in rows]),
        label_kind=source.label_kind, splits_by_seed=True,
    ).split_anew()  # fmt: skip


def _distinct(names: Iterable[str]) -> Iterator[str]:
    """The second ethanol is "ethanol (2)"."""
    times: Counter[str] = Counter()
    for name in names:
        while times[name]:
            times[name] += 1
            name = f"{name} ({times[name]})"
        times[name] = 1
        yield name
