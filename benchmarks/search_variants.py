"""Models with one part taken out or held still, for the ablations in `search_stages.py`."""

import numpy as np

from ngat_np.models import AGNN, MeanPlus, NGATPlus


class Holding:
    """Parameters whose names start with `held` stay at the value `held_at`."""

    held, held_at = "", 0.0

    def initial_params(self, rng):
        params = super().initial_params(rng)
        held = [name for name in params if name.startswith(self.held)]
        return params | {name: np.full_like(params[name], self.held_at) for name in held}

    def stages(self):
        (stage,) = super().stages()
        moving = tuple(name for name in stage.moving if not name.startswith(self.held))
        return [stage._replace(moving=moving)]


class FixedSharpness(Holding, NGATPlus):
    held = "log_beta"  # so β = 1, as in NGAT


class FixedAtEight(FixedSharpness):
    held_at = np.log(8)


class NoOwnState(Holding, NGATPlus):
    held = "own"


class SharedKeys(NGATPlus):
    """One matrix makes both the scores and the messages, as in NGAT."""

    def score_params(self, rng):
        return {"log_beta": super().score_params(rng)["log_beta"]}

    def weights_of(self, k):
        w = super().weights_of(k)
        return w | {"key": w["heard"]}

    def step_backward(self, d_out, cache):
        d_h, d_w = super().step_backward(d_out, cache)
        d_w["heard"] = d_w["heard"] + d_w.pop("key")
        return d_h, d_w


class NoResidual(NGATPlus):
    def step(self, graph, h, *rest):
        out, cache = super().step(graph, h, *rest)
        return out - h, cache

    def step_backward(self, d_out, cache):
        d_h, d_w = super().step_backward(d_out, cache)
        return d_h - d_out, d_w


class Neither(NoOwnState, NoResidual):
    pass


class MeanNoOwnState(Holding, MeanPlus):
    held = "own"


class AGNNFirstFlat(Holding, AGNN):
    held = "beta1"


class AGNNAllFlat(Holding, AGNN):
    held = "beta"


_PLUS = FixedSharpness, FixedAtEight, NoOwnState, SharedKeys, NoResidual, Neither, MeanNoOwnState
VARIANTS = {kind.__name__: kind for kind in (*_PLUS, AGNNFirstFlat, AGNNAllFlat)}
