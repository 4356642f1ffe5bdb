"""Sentences that tell the user what is stored, what the cue is, and what to try next."""

import math

import numpy as np

from bamstudio.charts.data import shortened
from bamstudio.charts.recall.pictures import is_vector, noun
from bamstudio.core.errors import plural, shape_text
from bamstudio.project.cue import BLACKED_OUT, UNKNOWN
from bamstudio.project.document import Project


def _stored(project: Project) -> str:
    pairs, count = project.pairs, sum(project.pairs.enabled)
    size, what = shape_text(pairs.x.shape[:2]), noun(project.model)
    if "x" in pairs.text:
        kind = "texts"
    elif pairs.is_photo("x"):
        kind = f"{size} photographs"
    else:
        kind = f"{pairs.x.shape[1]:,}-unit vectors" if pairs.x.shape[0] == 1 else f"{size} pictures"
    if what == "pair":
        return f"{plural(count, 'pair')} of {kind}"
    return f"one {kind[:-1]}" if count == 1 else f"{count:,} patterns, all {kind}"


def _cue(project: Project) -> str:
    cue, pairs = project.cue, project.pairs
    if cue.pair is None:
        source = "blank" if cue.drawn is None else "one of your own"
    else:
        source = f"“{shortened(pairs.names[cue.pair], 24)}”"
        if len(project.model.sides) == 2:
            source = f"the {cue.side} of {source}"
        if cue.drawn is not None:
            source = f"a changed copy of {source}"
    damage = []
    if cue.noise:
        flipped = f"{cue.noise:.0%} of its units flipped"
        damage.append(flipped if cue.noise_kind == "flip" else "noise added")
    for how, done in ((UNKNOWN, "rubbed out"), (BLACKED_OUT, "blacked out")):
        if cue.mask is not None and (share := np.mean(cue.mask == how)):
            damage.append(f"{math.ceil(100 * share - 1e-6)}% {done}")
    return f"{source}, with {' and '.join(damage)}" if damage else source


def _suggestion(project: Project, is_hidden: bool) -> str:
    pairs, model, cue = project.pairs, project.model, project.cue
    if is_hidden:
        return "Predict where it will end, then press Space to see"
    if cue.pair is None and cue.drawn is None:
        return f"Click a {noun(model)} to make it the cue"
    if not model.refusal():
        if not model.dynamics.comes_to_rest() and hasattr(model.dynamics, "temperature"):
            return "Try raising the temperature until the memory melts"
        if pairs.is_photo(cue.side) and not model.keeps_greys:
            return "This model keeps only on and off, so try Kernel BAM to keep the tones"
    if pairs.is_photo(cue.side):
        if cue.mask is None:
            return "Try rubbing out half of the cue"
        if model.known_network.has_pulls:
            return "Try lowering the sharpness until the photographs blend"
    if cue.side in pairs.text:
        return "Try mistyping the cue"
    is_row = is_vector(pairs, cue.side) and pairs.side(cue.side).shape[0] == 1
    if is_row and model.known_network.has_arithmetic:
        if model.one_layer and model.has_weights:
            return "Follow the sums under Arithmetic. To match a book, see the model's More"
        return "Try typing another cue, and follow the sums under Arithmetic"
    return "Try dragging Noise to find how much the memory can mend"


def introduction(project: Project, is_hidden: bool = False, suggests: bool = True) -> str:
    """Return text on what is stored, the cue and what to try. `is_hidden` means not yet played."""
    what = noun(project.model)
    if not project.pairs:
        return f"Nothing is stored yet. Draw or type a {what} in the editor, or drop files here."
    if not any(project.pairs.enabled):
        return f"Every {what} is switched off. Tick one in the list to store it."
    facts = f"The memory stores {_stored(project)}. The cue is {_cue(project)}."
    return f"{facts} {_suggestion(project, is_hidden)}." if suggests else facts
