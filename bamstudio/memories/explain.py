"""Where a state's numbers come from: each pair's weight, and the pushes on one unit."""

from dataclasses import dataclass

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.memories.layers import relative
from bamstudio.memories.memory import Memory
from bamstudio.memories.trace import Side, Trace, energy_text, other, rises


def shares(signs: Array, logs: Array) -> Array:
    """Signed values whose sizes sum to 1, or all zeros."""
    values, _ = relative(signs, logs)
    return values / (np.abs(values).sum() or 1)


def weight_frames(memory: Memory, trace: Trace, budget: int = 2**23) -> tuple[Array, list[Side]]:
    """The frames at which the pairs' weights are worth finding, and the layer that gives them.

    Two layers change their weights once a half-step. One layer changes them at every flip, so a
    long run is sampled.
    """
    frames = trace.frames
    if memory.one_layer:
        count = min(len(frames), 400, max(2, budget // len(memory.names)))
        chosen = np.unique(np.linspace(0, len(frames) - 1, count).round().astype(int))
        return chosen, ["x"] * len(chosen)
    starts = frames.step_ends[1:-1] + 1
    return np.r_[0, starts], [trace.cue_side, *(other(frames.side(frame)) for frame in starts)]


@dataclass(frozen=True, eq=False)
class UnitStory:
    """`pushes` are the pairs' shares of E(unit off) − E(unit on), so a positive one says "on"."""

    pushes: Array
    text: str


def explain_unit(memory: Memory, trace: Trace, frame: int, side: Side, unit: int) -> UnitStory:
    states = {name: state.ravel() for name, state in trace.frames.state(frame).items()}
    layer, state = memory.layers[side], states[side]
    if not memory.one_layer and frame == 0 and side == trace.cue_side:
        return UnitStory(
            np.zeros(0), "The other layer is still empty, so nothing pushes this unit."
        )
    weights = (
        (1.0, 0.0) if memory.one_layer else memory.layers[other(side)].weights(states[other(side)])
    )

    on_and_off = np.tile(state, (2, 1))
    on_and_off[:, unit] = 1, -1
    signs, logs = np.array([layer.kernel_row(variant) for variant in on_and_off]).swapaxes(0, 1)
    terms, _ = relative((signs * weights[0]).ravel(), (logs + weights[1]).ravel())
    on, off = terms.reshape(2, -1)
    pushes = (on - off) / (np.abs(on - off).sum() or 1)

    value = float(state[unit])
    if abs(value) != 1:
        lean = "neither way" if abs(pushes.sum()) < 1e-9 else "on" if pushes.sum() > 0 else "off"
        now = f"It stands at {value:+.2f}." if value else "It has no value yet."
        return UnitStory(pushes, f"{now} The pairs push it {lean}.")
    both = {name: np.tile(flat, (2, 1)) for name, flat in states.items()}
    both[side][1, unit] *= -1
    energy_signs, energy_logs = memory.energy_logs(both["x"], both["y"], side)
    before, after = map(energy_text, energy_signs, energy_logs)
    if rises(energy_signs, energy_logs)[1]:
        effect = f"A flip would raise the energy from {before} to {after}."
    elif rises(energy_signs[::-1], energy_logs[::-1])[1]:
        effect = f"A flip would lower the energy from {before} to {after}."
        if trace.method not in {"hill_climb", "steepest"}:
            effect += " This method tries no flips."
    else:
        effect = f"A flip would leave the energy at {before}."
    return UnitStory(pushes, f"It is {'on' if value > 0 else 'off'}. {effect}")
