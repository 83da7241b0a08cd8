"""GCN with the plainest aggregation: h_i ← σ(mean of h_j W over i and its neighbours j)."""

from ngat_np.models.gcn import GCN


class MeanGCN(GCN):
    """D^-1 A is not symmetric, so unlike GCN's, its backward is not its forward again."""

    power = 1.0
    works_on_blocks = True
