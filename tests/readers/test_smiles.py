"""Tables of SMILES: their features, their faults and their splits."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from molecule_tables import molecule_table

import ngat_np as ng
from ngat_np.data.chemistry import ATOM_COLUMNS as ATOM
from ngat_np.data.chemistry import BOND_COLUMNS as BOND
from ngat_np.data.splits import grouped_split

TABLE = molecule_table()


@pytest.fixture(scope="module")
def data():
    return ng.from_smiles(TABLE, label="kind")


def part_of(data):
    parts = np.full(len(data), -1)
    for k, rows in enumerate(data.split):
        parts[rows] = k
    return parts


def named(row, names):
    return {name for name, value in zip(names, row, strict=True) if value == 1}


def test_atoms_and_bonds_have_their_features():
    acid = ng.from_smiles(["c1ccccc1C(=O)[O-]"]).nodes
    atoms, graph = acid.features.toarray(), acid.graph
    assert named(atoms[0], ATOM) == {
        "element is C", "neighbours is 2", "hydrogens is 1", "hybridisation is SP2",
        "charge is 0", "smallest ring is 6", "aromatic",
    }  # fmt: skip
    assert {"element is O", "charge is -1", "hydrogens is 0"} <= named(atoms[8], ATOM)
    assert np.flatnonzero(atoms[:, ATOM.index("share of polar surface")]).tolist() == [7, 8]
    bonds = dict(zip(zip(graph.sources, graph.targets), graph.edge_features))
    assert named(bonds[0, 1], BOND) == {"bond is aromatic", "conjugated", "in a ring"}
    assert named(bonds[7, 6], BOND) == {"bond is double", "conjugated"}
    assert not bonds[3, 3].any()


def test_salts_single_atoms_and_rare_elements_are_molecules():
    odd = ng.from_smiles(["C", "[Na+].[Cl-]", "[U+6]", "[H][H]", "[H]OC([H])([H])[H]", "*C"])
    assert np.diff(odd.starts).tolist() == [1, 2, 1, 2, 2, 2]
    assert {"element is other", "charge is other"} <= named(odd.nodes.features.toarray()[3], ATOM)
    assert ng.from_smiles(["O"]).nodes.graph.edge_features.shape == (1, len(BOND))


def test_spellings_salts_and_mirror_images_are_repeats():
    same = "CC(N)C(=O)O", "OC(=O)[C@H](C)N", "C[C@H](N)C(=O)[O-].[Na+]", "Cl.[13CH3]C(N)C(O)=O"
    found = ng.from_smiles([*same, "NCCC(=O)O", same[0]])
    assert found.groups.tolist() == [0, 0, 0, 0, 1, 0]
    assert found.ids[-1] == "CC(N)C(=O)O (2)"


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("C1CC", "not closed"), ("C CO", "mistyped"), ("CCÖ", "mistyped"), ("", "empty"),
        ("C(C)(C)(C)(C)C", "valence"), ("c1cccc1", "kekulize"), ("C" * 5001, "5,000 characters"),
    ],
    ids=lambda text: text[:12],
)  # fmt: skip
def test_a_bad_smiles_is_named_by_its_line_and_can_be_skipped(tmp_path, capfd, text, why):
    path = tmp_path / "m.csv"
    path.write_text(f"smiles,name\nCC,a\n\n{text},b\nCO,c\n", "utf-8")
    with pytest.raises(ng.InputError, match=f"line 4.*{why}.*\n.*skip_bad_smiles=True"):
        ng.from_smiles(path)
    found = ng.from_smiles(path, skip_bad_smiles=True)
    assert found.ids.tolist() == ["a", "c"] and "line 4" in str(found.notes)
    assert not capfd.readouterr().err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.csv", "\ufeffMy molecules\n\nName;Canonical SMILES\r\nx;CC#N \r\n;\r\ny;F/C=C\\F\r\n"),
        ("m.txt", "CC#N\nF/C=C\\F\n"),
        ("m.tsv", "SMILES\nCC#N\nF/C=C\\F"),
        ("m.smi", "CC#N methyl cyanide\n\nF/C=C\\F\n"),
    ],
)
def test_files_as_people_keep_them(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert ng.from_smiles(tmp_path / name).smiles.tolist() == ["CC#N", "F/C=C\\F"]


@pytest.mark.parametrize("seed", range(3))
def test_no_split_parts_repeats_or_scaffolds(data, seed):
    by_scaffold = data.by_scaffold(seed)
    assert len(set(by_scaffold.groups)) < len(set(data.groups)) < len(data)
    for whole in (data.split_anew(seed), by_scaffold):
        assert all(map(len, whole.split))
        folds = whole.folds(3, seed)
        assert sorted(np.concatenate([fold.split.test for fold in folds])) == list(range(len(data)))
        for one in (whole, *folds):
            parts = pd.Series(part_of(one))
            assert parts.min() == 0
            assert parts.groupby(one.groups).nunique().max() == 1
            assert parts.groupby(one.parents).nunique().max() == 1


def test_a_split_keeps_the_shares_of_the_classes():
    labels = np.repeat([0, 1, -1], [180, 20, 5])
    split = grouped_split(labels, np.arange(205), 0, 0.1, 0.1)
    assert [np.bincount(labels[part]).tolist() for part in split] == [[144, 16], [18, 2], [18, 2]]


def test_only_a_named_set_has_a_split_for_each_seed(data):
    assert data.for_seed(3) is data
    changing = replace(data, splits_by_seed=True)
    third = changing.for_seed(3)
    assert set(third.split.test) != set(data.split.test) and third.for_seed(4) is third
    chosen = replace(changing, split=third.split)
    assert chosen.for_seed(5) is chosen


def test_a_given_split_loses_the_repeats_that_would_leak():
    table = pd.DataFrame({"smiles": ["CO", "CC", "CN", "OC", "CF", "NC"], "y": list("ababab")})
    table.insert(0, "split", ["train", "train", "val", "test", "test", "test"])
    found = ng.from_smiles(table, label="y")
    assert [part.tolist() for part in found.split] == [[0, 1], [2], [4]]
    assert "'OC', 'NC'" in str(found.notes)
    with pytest.raises(ng.InputError, match='split="none"'):
        ng.from_smiles(table, label="y", scaffold_split=True)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TABLE, {"directed": True}, "directed= has no use"),
        (TABLE, {"smiles": "kind"}, "Name the right column"),
        (TABLE.rename(columns={"smiles": "structure"}), {}, "name the column of SMILES"),
        (TABLE[:0], {}, "no molecules"),
        (["CC", "CO"], {"label": [1]}, "as many labels"),
        (["C" * k for k in range(1, 21)], {"label": [0, 1] * 10, "scaffold_split": True}, "chains"),
    ],
)
def test_what_cannot_be_done_is_refused(table, options, message):
    with pytest.raises(ng.InputError, match=message):
        ng.from_smiles(table, **options)


@pytest.mark.parametrize("read", [lambda: ng.load("esol"), lambda: ng.from_smiles(["C"])])
def test_without_rdkit_one_line_says_what_to_install(monkeypatch, read):
    monkeypatch.setitem(sys.modules, "rdkit", None)
    with pytest.raises(ng.InputError, match="^[^\n]*pip install rdkit$"):
        read()


def test_freesolv_has_the_measured_energies(real_data):
    found = ng.load("freesolv", real_data)
    assert (len(found), found.labels[0]) == (642, -11.01)
    assert [len(part) for part in found.split] == [514, 64, 64]


def test_a_workbook_of_several_sheets_must_say_which_has_the_molecules():
    def read(name):
        with pd.ExcelWriter("book.xlsx") as book:
            pd.DataFrame({"note": ["from May"]}).to_excel(book, sheet_name="About", index=False)
            TABLE.to_excel(book, sheet_name=name, index=False)
        return ng.from_smiles("book.xlsx")

    assert len(read("Molecules")) == len(TABLE)
    with pytest.raises(ng.InputError, match="which sheet has the molecules. Call it Molecules"):
        read("Data")
