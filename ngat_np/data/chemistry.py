"""From a SMILES to atoms and bonds with their features. RDKit knows the chemistry.

The columns are the same for every table, so a trained model can read any new molecule. Saved runs
rely on them, and so they must not change. Hydrogens are no nodes: an atom counts its own.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ngat_np.arrays import Array
from ngat_np.errors import InputError

MAX_LENGTH = 5000  # characters; insulin takes about 1,000
OTHER = "other"
ELEMENTS = "C", "N", "O", "F", "P", "S", "Cl", "Br", "I", "B", "Si", "Se", "Li", "Na", "K", "Ca"


class Trait(NamedTuple):
    """A 0/1 column for each of the `values`. One that is not listed counts as OTHER, if that is."""

    name: str
    of: Callable[[Any], Any]
    values: tuple[Any, ...] = (True,)


def _smallest_ring(atom: Any) -> int:
    return atom.GetOwningMol().GetRingInfo().MinAtomRingSize(atom.GetIdx())


ATOM = (
    Trait("element", lambda atom: atom.GetSymbol(), (*ELEMENTS, OTHER)),
    Trait("neighbours", lambda atom: atom.GetDegree(), (0, 1, 2, 3, 4, OTHER)),
    Trait("hydrogens", lambda atom: atom.GetTotalNumHs(), (0, 1, 2, 3, OTHER)),
    Trait("hybridisation", lambda atom: atom.GetHybridization().name, ("SP", "SP2", "SP3", OTHER)),
    Trait("charge", lambda atom: atom.GetFormalCharge(), (-2, -1, 0, 1, 2, OTHER)),
    Trait("smallest ring", _smallest_ring, (0, 3, 4, 5, 6, OTHER)),
    Trait("aromatic", lambda atom: atom.GetIsAromatic()),
)
BOND = (
    Trait(
        "bond",
        lambda bond: bond.GetBondType().name.lower(),
        ("single", "double", "triple", "aromatic", OTHER),
    ),
    Trait("conjugated", lambda bond: bond.GetIsConjugated()),
    Trait("in a ring", lambda bond: bond.IsInRing()),
)


def _names(traits: tuple[Trait, ...]) -> list[str]:
    return [
        name if value is True else f"{name} is {value}"
        for name, _, values in traits
        for value in values
    ]


ATOM_COLUMNS = [*_names(ATOM), "share of log P", "share of refractivity", "share of polar surface"]
BOND_COLUMNS = _names(BOND)


def atom_features(molecule: Any) -> Array:
    """(N, F). The last three are looked up by the kind of atom, and divided by a usual size.

    They are the tables of Wildman & Crippen 1999 and of Ertl, Rohde & Selzer 2000.
    """
    from rdkit.Chem.rdMolDescriptors import _CalcCrippenContribs, _CalcTPSAContribs

    shares = np.column_stack([_CalcCrippenContribs(molecule), _CalcTPSAContribs(molecule)])
    return np.hstack([_one_hot(molecule.GetAtoms(), ATOM), shares / (0.3, 5, 15)], dtype=np.float32)


def bond_features(molecule: Any) -> Array:
    """(B, F)."""
    return _one_hot(molecule.GetBonds(), BOND).reshape(-1, len(BOND_COLUMNS))


def _one_hot(items: Any, traits: tuple[Trait, ...]) -> Array:
    rows: list[list[bool]] = []
    for item in items:
        rows.append(row := [])
        for _, of, values in traits:
            found = value if (value := of(item)) in values else OTHER
            row += [found == value for value in values]
    return np.array(rows, bool)


def rdkit() -> Any:
    """Its module `Chem`."""
    try:
        from rdkit import Chem
    except ModuleNotFoundError:
        raise InputError("molecules need RDKit, the extra `molecules`: pip install rdkit") from None
    return Chem


def parse(smiles: str) -> Any:
    """RDKit's molecule. Raises a ValueError that says what is wrong with the text."""
    chem = rdkit()
    from rdkit.rdBase import BlockLogs

    if not smiles:
        raise ValueError("it is empty")
    if len(smiles) > MAX_LENGTH:
        raise ValueError(f"it has more than {MAX_LENGTH:,} characters")
    options = chem.SmilesParserParams()
    options.parseName = False  # or "C CO" would be methane, with the name CO
    with BlockLogs():
        if smiles.isascii() and smiles.isprintable():  # RDKit passes over other letters
            molecule = chem.MolFromSmiles(smiles, options)
            if molecule and molecule.GetNumAtoms():
                return molecule
            options.sanitize = options.removeHs = False
            if unchecked := chem.MolFromSmiles(smiles, options):
                chem.SanitizeMol(unchecked)  # whose ValueError names the impossible atom
    raise ValueError("look for a mistyped letter, or a bracket or ring that is not closed")


def parent_of(molecule: Any) -> str:
    """The canonical SMILES of its largest part, without charges, isotopes and stereochemistry.

    It is the same for all spellings of a molecule, for its salts and for its mirror image.
    """
    from rdkit.Chem.MolStandardize.rdMolStandardize import Uncharger
    from rdkit.rdBase import BlockLogs

    chem = rdkit()
    with BlockLogs():
        parts = [
            (part.GetNumHeavyAtoms(), chem.MolToSmiles(chem.RemoveAllHs(neutral), False))
            for part in chem.GetMolFrags(molecule, asMols=True)
            for neutral in [Uncharger().uncharge(part)]
        ]
    return max(parts)[1]


def scaffold_of(parent: str) -> str:
    """Its rings and the chains that join them (Bemis & Murcko 1996); "" if it has no ring."""
    from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

    return MurckoScaffoldSmiles(mol=parse(parent))


def places_of(molecule: Any) -> Array:
    """(N, 2) where to draw the atoms."""
    from rdkit.Chem.rdDepictor import Compute2DCoords

    return molecule.GetConformer(Compute2DCoords(molecule)).GetPositions()[:, :2]
