"""On which part of the graph a training step runs. docs/sampling.md compares them."""

from ngat_np.samplers.base import Sampler
from ngat_np.samplers.fastgcn import FastGCN
from ngat_np.samplers.ladies import Ladies
from ngat_np.samplers.neighbour import Neighbour

SAMPLERS: dict[str, type[Sampler]] = {"neighbour": Neighbour, "fastgcn": FastGCN, "ladies": Ladies}
