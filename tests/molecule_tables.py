"""A small made-up table of molecules."""

import pandas as pd

RINGS = "c1ccccc1", "C1CC1", "C1CCC1", "c1ccncc1", "C1CCOC1", "c1ccsc1", "C1CCNCC1", "C1CCCC1"
RINGS += "C1COC1", "c1ccoc1", "C1CNC1", "C1CCSC1", "c1cncnc1", "C1CCCCC1", "C1CCCCCC1", "C"


def molecule_table():
    """Each ring with an OH or a chlorine on a chain. The last rows repeat the first, as salts."""
    rows = [
        (f"{end}{'C' * n}{ring}", kind, 2.1 * (end == "O") - 0.53 * n - 0.11 * len(ring))
        for ring in RINGS
        for end, kind, n in (("O", "alcohol", 1), ("Cl", "chloride", 1), ("O", "alcohol", 3))
    ]
    rows += [(f"{smiles}.[Na+].[Cl-]", kind, value) for smiles, kind, value in rows[:12]]
    return pd.DataFrame(rows, columns=["smiles", "kind", "logS"])
