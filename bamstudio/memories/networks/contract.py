"""The checks that every network should pass, for users to run on their own."""

import json
import pickle
import warnings
from collections.abc import Callable

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError, PartError, PatternWarning
from bamstudio.memories.networks.base import Network
from bamstudio.memories.trace import Recalls

_PATTERNS, _UNITS, _STEPS = 3, 64, 20


class _Trial:
    """A network, a few random patterns, and what it recalls from damaged copies of them."""

    def __init__(self, network: Network) -> None:
        rng = np.random.default_rng(0)
        self.network = network
        self.stored, self.others = rng.choice([-1.0, 1.0], (2, _PATTERNS, _UNITS))
        noisy = np.where(rng.random(self.stored.shape) < 0.15, -self.stored, self.stored)
        self.cues = np.vstack([noisy, self.others])
        self.cues[0, -8:] = np.nan

    def fit(self, network: Network, patterns: Array) -> Network:
        return network.fit(*[patterns] * (1 if network.one_layer else 2))

    def fitted(self) -> Network:
        return self.fit(self.network.replace(), self.stored)

    def ends(self, network: Network) -> Recalls:
        return network.recall_many(self.cues, max_steps=_STEPS, seed=1)

    def agree(self, first: Network, second: Network) -> bool:
        return _are_close(self.ends(first).x, self.ends(second).x)


def _are_close(first: Array, second: Array) -> bool:
    return np.allclose(first, second, atol=1e-3, equal_nan=True)


def _runs(trial: _Trial) -> bool:
    return bool(np.isfinite(trial.ends(trial.fitted()).x).all())


def _turns_units_off(trial: _Trial) -> bool:
    network = trial.fitted()
    is_signed = network.has_own_step and not network.has_real_states
    return not is_signed or bool((trial.ends(network).x < 0).any())


def _can_be_saved(trial: _Trial) -> bool:
    saved = json.loads(json.dumps(dict(trial.network), default=dict))
    return trial.network.from_settings(**saved) == trial.network.replace()


def _fits_repeatably(trial: _Trial) -> bool:
    return trial.agree(trial.fitted(), trial.fitted())


def _runs_repeatably(trial: _Trial) -> bool:
    network = trial.fitted()
    return trial.agree(network, network)


def _forgets_earlier_fits(trial: _Trial) -> bool:
    network = trial.fitted()
    before = trial.ends(network).x
    trial.fit(trial.network.replace(), trial.others)
    return _are_close(before, trial.ends(network).x)


def _ignores_the_batch(trial: _Trial) -> bool:
    network = trial.fitted()
    alone = [network.recall(cue, max_steps=_STEPS, seed=1).x for cue in trial.cues]
    return _are_close(np.array(alone), trial.ends(network).x)


def _gives_each_energy_apart(trial: _Trial) -> bool:
    network = trial.fitted()
    if not (network.has_energy and network.one_layer):
        return True
    alone = [network.energy(state) for state in trial.others]
    return np.allclose(alone, network.energy_of(trial.others))


def _can_be_pickled(trial: _Trial) -> bool:
    network = trial.fitted()
    return trial.agree(network, pickle.loads(pickle.dumps(network)))


_CHECKS: dict[Callable[[_Trial], bool], str] = {
    _runs: "It must fit, recall from noisy and partial cues, and give any energies",
    _turns_units_off: "step must return −1 for a unit that is off, not 0 or False",
    _can_be_saved: "Its settings must be numbers, text or parts, which a project file can hold",
    _runs_repeatably: "A run must follow its seed. For chance, write step(states, rng)",
    _fits_repeatably: "Two fits to the same patterns must recall alike. Seed any chance in store",
    _forgets_earlier_fits: "Two networks must not share a fit. Let store set attributes",
    _ignores_the_batch: "A cue must end alike alone and in a batch. Treat each row apart",
    _gives_each_energy_apart: "energy_of must give each row's energy, whatever the other rows are",
    _can_be_pickled: "Once fitted, it must survive pickling, which takes it to other processes",
}


def check_network(network: Network) -> None:
    """Run the checks that every network should pass, and raise an error that names any failure.

    They use three random patterns of 64 units, and do not judge how well it recalls.

    Parameters
    ----------
    network : Network
        An instance, with the settings to try. It is left as it is.

    Examples
    --------
    >>> bs.check_network(bs.DenseMemory(order=4))
    """
    if not isinstance(network, Network):
        raise InputError(f"Expected a network, such as Hopfield(), not {network!r}")
    trial = _Trial(network)
    for check, rule in _CHECKS.items():
        failure = f"{network.label} fails a check. {rule}"
        try:
            with warnings.catch_warnings(action="ignore", category=PatternWarning):
                has_passed = check(trial)
        except (ValueError, TypeError, AttributeError, pickle.PicklingError) as error:
            raise PartError(f"{failure}. {error}") from error
        if not has_passed:
            raise PartError(failure)
