"""The graph auto-encoder (Kipf & Welling 2016): a GCN whose outputs are scored in pairs."""

from ngat_np.models.gcn import GCN


class GAE(GCN):
    usual_task = "links"  # so `fit` puts `LinkScorer` on top of it without being told to
    works_on_blocks = True
