"""A reader for each kind of label. readers/labels.py chooses among them."""
