"""The paper's experiments: which runs they need, running those, and the tables and figures."""
