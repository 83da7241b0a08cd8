"""Matplotlib figures for the notebooks, the run folders, the exercises and the reproduction."""
