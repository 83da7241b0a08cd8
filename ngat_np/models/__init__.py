"""The models by name. Each file has parameters, a `forward`, and its mirror `backward`."""

from inspect import isabstract

from ngat_np.errors import InputError, choose
from ngat_np.models.ablations import LGCN, NGCN
from ngat_np.models.adalnet import AdaLanczosNet
from ngat_np.models.agnn import AGNN
from ngat_np.models.base import Model
from ngat_np.models.chebnet import ChebNet
from ngat_np.models.counting_ngat import CountingNGAT
from ngat_np.models.dagnn import DAGNN
from ngat_np.models.deepwalk import DeepWalk, Node2vec
from ngat_np.models.dgi import DGI
from ngat_np.models.gae import GAE
from ngat_np.models.gat import GAT
from ngat_np.models.gatv2 import GATv2
from ngat_np.models.gcn import GCN
from ngat_np.models.gin import GIN
from ngat_np.models.grand_linear import GrandLinear
from ngat_np.models.jknet import JKNet
from ngat_np.models.label_propagation import LabelPropagation
from ngat_np.models.lanczosnet import LanczosNet
from ngat_np.models.lightgcn import LightGCN
from ngat_np.models.manireg import ManiReg
from ngat_np.models.mean_gcn import MeanGCN
from ngat_np.models.ngat import NGAT, NonparametricNGAT
from ngat_np.models.ngat_plus import MeanPlus, NGATPlus
from ngat_np.models.resgcn import ResGCN
from ngat_np.models.sage import SAGE
from ngat_np.models.sgc import SGC
from ngat_np.models.transformer import Transformer
from ngat_np.models.vanilla_gnn import VanillaGNN

MODELS: dict[str, type[Model]] = {
    "p-ngat": NGAT,
    "np-ngat": NonparametricNGAT,
    "ngat-plus": NGATPlus,
    "mean-plus": MeanPlus,
    "ngcn": NGCN,
    "lgcn": LGCN,
    "gcn": GCN,
    "mean-gcn": MeanGCN,
    "resgcn": ResGCN,
    "chebnet": ChebNet,
    "sage": SAGE,
    "gat": GAT,
    "gatv2": GATv2,
    "transformer": Transformer,
    "agnn": AGNN,
    "jknet": JKNet,
    "vanilla-gnn": VanillaGNN,
    "sgc": SGC,
    "grand-linear": GrandLinear,
    "dagnn": DAGNN,
    "dgi": DGI,
    "deepwalk": DeepWalk,
    "node2vec": Node2vec,
    "lanczosnet": LanczosNet,
    "adalnet": AdaLanczosNet,
    "gin": GIN,
    "counting-ngat": CountingNGAT,
    "gae": GAE,
    "lightgcn": LightGCN,
    "manireg": ManiReg,
    "label-propagation": LabelPropagation,
}


def is_auto(model: object) -> bool:
    """Whether this model is to be chosen for the user."""
    return isinstance(model, str) and model.strip().lower() == "auto"


def model_class(model: str | type[Model]) -> type[Model]:
    """The class of that name, or a user's class if it is a whole model."""
    if isinstance(model, str) and ".py" in model:
        raise InputError(f"{model} is for the command line; from Python, pass the class itself")
    if isinstance(model, str):
        return MODELS[choose("model", model, MODELS)]
    if not (isinstance(model, type) and issubclass(model, Model)):
        raise InputError(f"a model is a name, or a subclass of ng.Model or ng.NGAT, not {model!r}")
    if isabstract(model):
        missing = " and ".join(sorted(model.__abstractmethods__))
        raise InputError(f"{model.__name__} has no {missing} yet; see docs/extending.md")
    return model


def model_name(kind: type[Model]) -> str:
    """What --model calls it, or the name of a user's class."""
    return next((name for name, known in MODELS.items() if known is kind), kind.__name__)


def from_nothing(kind: type[Model]) -> bool:
    """Whether it descends from none of the package's models."""
    return not issubclass(kind, tuple(MODELS.values()))


def ancestor_name(kind: type[Model]) -> str:
    """The nearest of the package's models that it descends from, whose recipes it then takes."""
    return model_name(next((base for base in kind.__mro__ if base in MODELS.values()), NGAT))
