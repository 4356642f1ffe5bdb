"""Edits to a model's given weights and thresholds."""

from typing import Any

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.settings import Settings, seed_setting, setting
from bamstudio.memories.kernels import Linear
from bamstudio.memories.model import Model
from bamstudio.memories.networks import BAM, Hopfield
from bamstudio.memories.rules import Given, Hebbian
from bamstudio.memories.rules.given import MAX_GIVEN_UNITS

THRESHOLDS = ("thresholds", "x_thresholds")  # of the rows of W, and of a BAM's columns


class RandomWeights(Settings):
    rows: int = setting(5, "Rows", "The units that receive.", low=1, high=MAX_GIVEN_UNITS)
    columns: int = setting(5, "Columns", "The units that send.", low=1, high=MAX_GIVEN_UNITS)
    symmetric: bool = setting(True, "Symmetric", "Mirror a square matrix, and zero its diagonal.")
    seed: int = seed_setting()

    def draw(self) -> Array:
        """Return weights from the standard normal distribution, rounded to two decimals."""
        W = np.random.default_rng(self.seed).normal(size=(self.rows, self.columns)).round(2)
        return mirrored(np.triu(W, 1)) if self.symmetric and self.rows == self.columns else W


def mirrored(W: Array) -> Array:
    """Return a square matrix with its upper triangle copied to its lower one."""
    return np.triu(W) + np.triu(W, 1).T


def with_weights(model: Model, W: Any, one_layer: bool, **settings: Any) -> Model:
    """Return the model with these weights. Its network is kept, if that can take them."""
    rule, network = Given(weights=W), model.known_network
    needed = {"thresholds", "binary"} if settings.get("binary") else {"thresholds"}
    if network.one_layer != one_layer or not needed <= dict(network).keys():
        network = Hopfield() if one_layer else BAM(kernel=Linear())
    settings = dict.fromkeys(THRESHOLDS, 0.0) | settings
    settings = {name: it for name, it in settings.items() if name in dict(network)}
    network = network.changed(learning=rule, **settings)
    network.fitted(*(np.empty((0, it)) for it in network.given_units))  # raises if they do not fit
    is_new = model.needs_patterns or model.one_layer != one_layer
    chosen = {"convention": "book", "self_paired": False} if is_new else {}
    return model.changed(network=network, **chosen if network.has_weights else {})


def with_learning(model: Model) -> Model:
    """Return a model of given weights with Hebb's rule in their place, and no thresholds."""
    zeroed = {name: 0.0 for name in THRESHOLDS if name in dict(model.network)}
    return model.changed(network=model.network.changed(learning=Hebbian(), **zeroed))


def augmented(model: Model) -> Array:
    """Return given weights with a last column of thresholds and, for a BAM, a last row of x's."""
    settings = dict(model.network)
    W = settings["learning"].matrix
    table = np.full(np.add(W.shape, (not model.one_layer, 1)), np.nan)
    table[: len(W), :-1], table[: len(W), -1] = W, np.resize(settings["thresholds"], len(W))
    if not model.one_layer:
        table[-1, :-1] = np.resize(settings["x_thresholds"], W.shape[1])
    return table


def with_augmented(model: Model, table: Array) -> Model:
    """Return the model with the weights and thresholds of a table such as `augmented` makes."""
    rows = table if model.one_layer else table[:-1]
    lines = rows[:, -1], table[len(rows) :, :-1].ravel()
    theta, phi = (it if len(set(it)) > 1 else it[:1] for it in lines)
    return with_weights(model, rows[:, :-1], model.one_layer, thresholds=theta, x_thresholds=phi)
