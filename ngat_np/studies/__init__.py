"""Work that takes many runs: sweeps, the race of `auto`, and the paper's experiments."""
