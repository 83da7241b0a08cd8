"""What the outputs are scored against. A kind of label is one file, and a line in LABEL_KINDS."""

from ngat_np.label_kinds.base import LabelKind
from ngat_np.label_kinds.number import Number
from ngat_np.label_kinds.one_class import OneClass
from ngat_np.label_kinds.several import Several

__all__ = ["LABEL_KINDS", "LabelKind", "OneClass"]

LABEL_KINDS: dict[str, type[LabelKind]] = {"class": OneClass, "number": Number, "several": Several}
