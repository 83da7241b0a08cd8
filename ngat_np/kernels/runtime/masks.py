"""The dropout exercise in stored exercise folders of edition 2 imports its masks from here."""

from ngat_np.masks import draw_mask

__all__ = ["draw_mask"]
