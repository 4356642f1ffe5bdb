"""The twin of one half-step, for a bipolar state among bipolar stored vectors."""

import math
from typing import NamedTuple

import numpy as np

from bamstudio.core.arrays import Array, inlined, nested
from bamstudio.memories.dynamics.slopes import RANDOM_STARTS
from bamstudio.memories.kernels.profiles import EXPONENT, KernelForm
from bamstudio.memories.stored import LOG, RELATIVE, SIGN
from bamstudio.memories.surfaces.base import ROUNDING
from bamstudio.memories.twins.bits import ONE, copy, count_differences, differs, fill_uniform, is_on
from bamstudio.memories.twins.flips import (
    DOT,
    LOG_WEIGHT,
    MILD,
    NEGLIGIBLE,
    PULL,
    WEIGHT,
    WEIGHT_SIGN,
    combine,
    survey,
    to_relative,
    unit_field,
)


class Packed(NamedTuple):
    """One layer's `Stored`, as the loops take it."""

    words: Array
    values: Array
    table: Array
    span: float
    top: float  # the log of the table's largest value
    lead: float  # by how much of that a stored vector beats every other state, at the least
    way: float  # +1 if g(0) leans towards the stored vectors, −1 if away, 0 if it is blind
    form: KernelForm
    mixing: Array
    log_mixing: float


class Scratch(NamedTuple):
    pairs: Array  # float64 (6, pairs)
    apart: Array  # int64 (pairs,)
    field: Array  # float64 (units,)
    rough_shares: Array  # float32 (pairs,)
    rough_field: Array  # float32 (units,)
    point: Array  # float32 (units,)
    order: Array  # int64 (units,)
    bars: Array  # float64 (units,), all 0
    last: Array  # uint64 (words,)
    candidate: Array  # uint64 (words,)
    random: Array  # uint64 (1,)
    no_flips: Array
    no_scores: Array


@inlined
def weigh(source: Packed, with_logs: bool, pairs: Array, apart: Array) -> float:
    """Write the weights for these Hamming distances, and return the log of their unit."""
    weights, logs, signs, table = pairs[WEIGHT], pairs[LOG_WEIGHT], pairs[WEIGHT_SIGN], source.table
    scale = source.top
    if with_logs or source.span >= MILD:
        for pair in range(len(apart)):
            distance = np.uint64(apart[pair])
            signs[pair], logs[pair] = table[SIGN, distance], table[LOG, distance]
    if source.span < MILD:
        for pair in range(len(apart)):
            weights[pair] = table[RELATIVE, np.uint64(apart[pair])]
    else:
        copy(logs, weights)
        scale = to_relative(signs, weights, -700.0)
    if len(source.mixing):
        scale += source.log_mixing
        for pair in range(len(apart)):
            total = 0.0
            for other in range(len(apart)):
                total += source.mixing[pair, other] * weights[other]
            pairs[DOT, pair] = total
        for pair in range(len(apart)):
            weights[pair], signs[pair] = pairs[DOT, pair], np.sign(pairs[DOT, pair])
            logs[pair] = scale + np.log(abs(weights[pair]))
    return scale


@inlined
def take_signs(
    target: Packed, pulls: Array, way: float, drag: float, work: Scratch, bits: Array
) -> bool:
    """bits = sgn(way Σ pullsᵢ (storedᵢ − drag × point)). Returns whether any unit was tied.

    The sums are taken in float32, and again in float64 for a unit that float32 leaves in doubt.
    """
    total, size, units = 0.0, 0.0, target.values.shape[1]
    for pair in range(len(pulls)):
        total += pulls[pair]
        size += abs(pulls[pair])
    shrink = way / size if size else 0.0
    for pair in range(len(pulls)):
        share = pulls[pair] * shrink
        work.rough_shares[pair] = share if abs(share) > 1e-20 else 0.0
    combine(target.values, work.rough_shares, work.rough_field)
    pulled_back, doubt, tied = drag * total * shrink, np.float32((len(pulls) + 8) * 2e-7), False
    for index in range(len(bits)):
        word, doubtful = np.uint64(0), np.uint64(0)
        field, point = work.rough_field[64 * index :], work.point[64 * index :]
        for bit in range(min(64, units - 64 * index)):
            push = field[bit] - np.float32(pulled_back) * point[bit]
            word |= np.uint64(push > 0) << np.uint64(bit)
            doubtful |= np.uint64(abs(push) <= doubt) << np.uint64(bit)
        for bit in range(64 if doubtful else 0):
            if (doubtful >> np.uint64(bit)) & ONE:
                unit = 64 * index + bit
                exact = shrink * unit_field(target.words, pulls, unit) - pulled_back * point[bit]
                tied |= abs(exact) <= ROUNDING
                on = exact > 0 if abs(exact) > ROUNDING else is_on(work.last, unit)
                word = word & ~(ONE << np.uint64(bit)) | np.uint64(on) << np.uint64(bit)
        bits[index] = word
    return tied


@inlined
def _score(target: Packed, bits: Array, scale: float, work: Scratch) -> tuple[float, float]:
    count_differences(target.words, bits, work.apart)
    total, size, scale, _ = survey(target.table, target.span, work.pairs, scale, work.apart)
    if abs(total) <= ROUNDING * size:
        return 0.0, -math.inf
    return np.sign(total), scale + math.log(abs(total))


@inlined
def _find_pulls(target: Packed, point: Array, pairs: Array) -> None:
    form, dots, pulls = target.form, pairs[DOT], pairs[PULL]
    for pair in range(len(dots)):
        total, row = 0.0, target.values[pair]
        for unit in range(len(point)):
            total += np.float64(point[unit]) * row[unit]
        dots[pair] = total
    if form.family == EXPONENT:
        for pair in range(len(dots)):
            pulls[pair] = pairs[LOG_WEIGHT, pair] + form.a * dots[pair]
        to_relative(pairs[WEIGHT_SIGN], pulls, NEGLIGIBLE)
    else:
        copy(pairs[WEIGHT], pulls)
        shrink = 1 / (len(point) + form.b)
        for _ in range(int(form.a) - 1):
            for pair in range(len(dots)):
                pulls[pair] *= (dots[pair] + form.b) * shrink


@nested
def try_random_starts(target: Packed, bits: Array, scale: float, work: Scratch) -> None:
    """Replace `bits` by the best g(z) that beats it."""
    point, candidate = work.point[: target.values.shape[1]], work.candidate[: len(bits)]
    drag = 2 * target.form.b / target.form.a if target.form.family == EXPONENT else 0.0
    best_sign, best_log = _score(target, bits, scale, work)
    for _ in range(RANDOM_STARTS):
        fill_uniform(work.random, point)
        _find_pulls(target, point, work.pairs)
        take_signs(target, work.pairs[PULL], 1.0, drag, work, candidate)
        if differs(candidate, bits):
            sign, log = _score(target, candidate, scale, work)
            if sign > best_sign or (sign == best_sign != 0 and sign * (log - best_log) > 1e-10):
                best_sign, best_log = sign, log
                copy(candidate, bits)
