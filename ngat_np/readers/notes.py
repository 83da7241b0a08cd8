"""What is done with a reader's notes as a whole."""

from ngat_np.data.notes import Notes


def put_in_order(notes: Notes) -> None:
    """What was ignored comes after what was read, and what to check comes last."""
    notes.sort(key=lambda note: (note[0] == "Check", note[0] == "Ignored"))


def without_split(notes: Notes) -> Notes:
    """Those that still hold if the reader's own split is not the one that is used."""
    return Notes(note for note in notes if note[0] != "Split by" and "in the split" not in note[1])
