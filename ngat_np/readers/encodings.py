"""Columns of categories and of free text as features: a 0/1 column for each value or word."""

import re
import unicodedata

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import Sparse
from ngat_np.data.notes import Notes, count, quote, some
from ngat_np.data.own import Encoding
from ngat_np.errors import InputError
from ngat_np.readers.cells import is_number
from ngat_np.readers.table import Table

MAX_TERMS = 5000  # of one column; the commonest are kept
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese: each character counts as a word
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0900-\u0e7f])+")


def fit_encoding(
    nodes: Table, column: int, kind: str, notes: Notes, topic: str = "Features"
) -> Encoding:
    """Every category, or every word that two nodes have."""
    found, has = _counted(nodes, column, kind)
    nodes_with = has.sum(axis=0)
    commonest = np.argsort(-nodes_with, kind="stable")[:MAX_TERMS]
    terms = [found[at] for at in commonest if nodes_with[at] >= (2 if kind == "text" else 1)]
    noun = ("word", "words") if kind == "text" else ("category", "categories")
    if not terms:
        shared = " that two nodes share" if kind == "text" else ""
        raise InputError(f"{nodes.title}, {nodes.column_title(column)} has no {noun[0]}{shared}")
    rarer = f"; {len(found) - len(terms):,} rarer left out" if len(found) > len(terms) else ""
    listed = f"{count(len(terms), *noun)} ({some([quote(term) for term in terms], 4)}){rarer}"
    notes.add(topic, f"{nodes.name(column)}: {listed}")
    return Encoding(column=nodes.name(column), kind=kind, terms=sorted(terms))


def encode(nodes: Table, encoding: Encoding, n: int, notes: Notes | None = None) -> Sparse:
    """(n, terms). Rows beyond the table's are 0, as is a category that the encoding lacks."""
    column, kind = nodes.find(encoding["column"], "a feature of the model"), encoding["kind"]
    if notes is not None and (
        new := set(_counted(nodes, column, kind)[0]) - set(encoding["terms"])
    ):
        unseen = some([quote(term) for term in sorted(new)], 4)
        notes.add("Ignored", f"in {encoding['column']}, unknown to the model: {unseen}")
    values = _counted(nodes, column, kind, encoding["terms"])[1]
    values.resize((n, values.shape[1]))
    return values


def likely_kind(nodes: Table, column: int) -> str | None:
    """What a column that is not numeric could be used as, if anything."""
    codes, texts = nodes.distinct(column)
    filled = texts[texts != ""]
    if len(filled) < 2:
        return None
    if 2 * len(filled) <= np.count_nonzero((texts != "")[codes]):
        return "categories"
    return (
        "text" if np.mean([len(set(_terms(text, "text"))) for text in filled[:200]]) >= 3 else None
    )


def _counted(
    nodes: Table, column: int, kind: str, terms: list[str] | None = None
) -> tuple[list[str], Sparse]:
    """The terms, by default all that there are, and (rows, terms) with 1 where a cell has one."""
    from sklearn.feature_extraction.text import CountVectorizer

    codes, texts = nodes.distinct(column)
    cells = [_terms(text, kind) for text in texts]
    if not terms and not any(cells):
        return [], csr_array((len(codes), 0))
    counter = CountVectorizer(analyzer=list, vocabulary=terms, binary=True, dtype=float)
    has = csr_array(counter.fit_transform(cells))
    return counter.get_feature_names_out().tolist(), has[codes]


def _terms(text: str, kind: str) -> list[str]:
    """Letter case and spacing do not count, and the category 2.0 is 2.

    Saved runs keep their terms, so these rules must not change.
    """
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    if kind == "text":
        return _WORD.findall(text)
    if "." in text and "," not in text and is_number(text) and float(text).is_integer():
        text = str(int(float(text)))
    return [text] if text else []
