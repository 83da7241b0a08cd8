"""Columns of categories and of free text as features: a 0/1 column for each value or word."""

import re
import unicodedata
from collections import Counter

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import Sparse
from ngat_np.data.notes import Notes, count, quote, some
from ngat_np.data.own import Encoding
from ngat_np.errors import InputError
from ngat_np.readers.cells import as_typed, is_number
from ngat_np.readers.table import Table

MAX_TERMS = 5000  # of one column; the commonest are kept
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese: each character counts as a word
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0900-\u0e7f])+")


def fit_encoding(nodes: Table, column: int, kind: str, notes: Notes) -> Encoding:
    """Every category, or every word that two nodes have."""
    codes, texts = nodes.distinct(column)
    nodes_with: Counter[str] = Counter()
    for text, times in zip(texts, np.bincount(codes).tolist()):
        nodes_with.update(dict.fromkeys(_terms(text, kind), times))
    fewest = 2 if kind == "text" else 1
    terms = [term for term, times in nodes_with.most_common(MAX_TERMS) if times >= fewest]
    noun = ("word", "words") if kind == "text" else ("category", "categories")
    if not terms:
        shared = " that two nodes share" if kind == "text" else ""
        raise InputError(f"{nodes.title}, {nodes.column_title(column)} has no {noun[0]}{shared}")
    left_out = len(nodes_with) - len(terms)
    rarer = f"; {left_out:,} rarer left out" if left_out else ""
    listed = f"{count(len(terms), *noun)} ({some([quote(term) for term in terms], 4)}){rarer}"
    notes.add("Features", f"{nodes.name(column)}: {listed}")
    return Encoding(column=nodes.name(column), kind=kind, terms=sorted(terms))


def encode(nodes: Table, encoding: Encoding, n: int, notes: Notes | None = None) -> Sparse:
    """(n, terms). Rows beyond the table's are 0, as is a category that the encoding lacks."""
    codes, texts = nodes.distinct(nodes.find(encoding["column"], "a feature of the model"))
    places = {term: at for at, term in enumerate(encoding["terms"])}
    cells = [_terms(text, encoding["kind"]) for text in texts]
    if notes is not None and (new := sorted({t for terms in cells for t in terms} - set(places))):
        unseen = some([quote(term) for term in new], 4)
        notes.add("Ignored", f"in {encoding['column']}, unknown to the model: {unseen}")
    rows = [sorted(places[term] for term in terms if term in places) for terms in cells]
    indices = np.array([at for row in rows for at in row], int)
    entries = np.ones(len(indices)), indices, np.cumsum([0, *map(len, rows)])
    values = csr_array(entries, shape=(len(rows), len(places)))[codes]
    values.resize((n, len(places)))
    return values


def likely_kind(nodes: Table, column: int) -> str | None:
    """What a column that is not numeric could be used as, if anything."""
    codes, texts = nodes.distinct(column)
    filled = texts[texts != ""]
    if len(filled) < 2:
        return None
    if 2 * len(filled) <= np.count_nonzero((texts != "")[codes]):
        return "categories"
    return "text" if np.mean([len(_terms(text, "text")) for text in filled[:200]]) >= 3 else None


def _terms(text: str, kind: str) -> list[str]:
    """Letter case and spacing do not count, and the category 2.0 is 2."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    if kind == "text":
        return list(dict.fromkeys(_WORD.findall(text)))
    if "." in text and "," not in text and is_number(text) and float(text).is_integer():
        text = as_typed(float(text))
    return [text] if text else []
