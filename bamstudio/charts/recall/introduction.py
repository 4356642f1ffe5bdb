"""What is stored, what the cue is, and what to try, in words."""

import math

import numpy as np

from bamstudio.charts.data import shortened
from bamstudio.charts.recall.pictures import is_vector, noun
from bamstudio.core.errors import shape_text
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
        return f"{count:,} pair{'s' * (count != 1)} of {kind}"
    return f"one {kind[:-1]}" if count == 1 else f"{count:,} patterns, all {kind}"


def _cue(project: Project) -> str:
    cue, pairs = project.cue, project.pairs
    if cue.pair is None:
        source = "blank" if cue.drawn is None else "one of your own"
    else:
        source = f"“{shortened(pairs.names[cue.pair], 24)}”"
        source = f"the {cue.side} of " * (len(project.model.sides) == 2) + source
        source = "a changed copy of " * (cue.drawn is not None) + source
    harms = []
    if cue.noise:
        flipped = f"{cue.noise:.0%} of its units flipped"
        harms.append(flipped if cue.noise_kind == "flip" else "noise added")
    for how, done in ((UNKNOWN, "rubbed out"), (BLACKED_OUT, "blacked out")):
        if cue.mask is not None and (share := np.mean(cue.mask == how)):
            harms.append(f"{math.ceil(100 * share - 1e-6)}% {done}")
    return f"{source}, with {' and '.join(harms)}" if harms else source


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
    """`is_hidden` says that the answer is yet to be played."""
    what = noun(project.model)
    if not project.pairs:
        return f"Nothing is stored yet. Draw or type a {what} in the editor, or drop files here."
    if not any(project.pairs.enabled):
        return f"Every {what} is switched off. Tick one in the list to store it."
    facts = f"The memory stores {_stored(project)}. The cue is {_cue(project)}."
    return f"{facts} {_suggestion(project, is_hidden)}." if suggests else facts
