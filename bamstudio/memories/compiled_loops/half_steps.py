"""The twin of one half-step, for a bipolar state among bipolar stored vectors."""

import math
from typing import NamedTuple

import numpy as np

from bamstudio.core.arrays import Array, inlined, nested
from bamstudio.memories.compiled_loops import lanes
from bamstudio.memories.compiled_loops.bits import (
    ONE,
    copy,
    count_differences,
    differs,
    fill_uniform,
    is_on,
    popcount,
    sum_where,
    sums_where,
)
from bamstudio.memories.compiled_loops.flips import (
    DOT,
    LOG_WEIGHT,
    MILD,
    NEGLIGIBLE,
    PULL,
    WEIGHT,
    WEIGHT_SIGN,
    survey,
    to_relative,
)
from bamstudio.memories.dynamics.slopes import RANDOM_STARTS
from bamstudio.memories.kernels.profiles import EXPONENT, KernelForm
from bamstudio.memories.stored import LOG, RELATIVE, SIGN
from bamstudio.memories.surfaces.base import ROUNDING


class Packed(NamedTuple):
    """One layer's `Stored`, as the loops take it."""

    words: Array
    columns: Array  # uint8 (units, pairs / 8): for each unit, which pairs have it on
    table: Array
    span: float
    top: float  # the log of the table's largest value
    lead: float  # by how much of that a stored vector beats every other state, at the least
    way: float  # +1 if g(0) leans towards the stored vectors, −1 if away, 0 if it is blind
    form: KernelForm
    mixing: Array
    log_mixing: float
    column_words: Array  # uint64 (pairs / 64, units): the same bits as `columns`


class HalfStepBuffers(NamedTuple):
    """Rows of pairs and of units are padded with zeros to a multiple of 32."""

    pairs: Array  # float64 (6, pairs)
    apart: Array  # int64 (pairs,)
    field: Array  # float64 (units,)
    rough_shares: Array  # float32 (pairs,)
    point: Array  # float64 (units,)
    order: Array  # int64 (units,)
    bars: Array  # float64 (units,), all 0
    last: Array  # uint64 (words,)
    candidate: Array  # uint64 (words,)
    random: Array  # uint64 (1,)
    flips: Array  # room to note one layer's flips, if they are wanted
    scores: Array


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
        scale = to_relative(signs, weights[: len(apart)], -700.0)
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
    target: Packed, pulls: Array, way: float, size: float, work: HalfStepBuffers, bits: Array
) -> bool:
    """bits = sgn(way Σ pullsᵢ storedᵢ), where Σ |pullsᵢ| = size. Returns whether any unit tied.

    The sums are taken in float32, and again in float64 for a unit that float32 leaves in doubt.
    """
    shrink, total, units = way / size if size else 0.0, 0.0, len(target.columns)
    for pair in range(len(pulls)):
        share = pulls[pair] * shrink
        work.rough_shares[pair] = share if abs(share) > 1e-20 else 0.0
        total += share
    doubt, tied = (len(pulls) + 8) * 1e-7, False
    for index in range(len(bits)):
        bits[index] = 0
    for first in range(0, units, 32):
        sums = sums_where(target.words, first, work.rough_shares)
        real = (ONE << np.uint64(min(32, units - first))) - ONE
        on = lanes.above(sums, total / 2 + doubt) & real
        doubtful = lanes.above(sums, total / 2 - doubt) & real & ~on
        while doubtful:
            lowest = doubtful & (~doubtful + ONE)
            unit, doubtful = first + popcount(lowest - ONE), doubtful ^ lowest
            exact = 2 * shrink * sum_where(target.columns[unit], pulls) - total
            tied |= abs(exact) <= ROUNDING
            if exact > 0 if abs(exact) > ROUNDING else is_on(work.last, unit):
                on |= lowest
        bits[first >> 6] |= on << np.uint64(first & 63)
    return tied


@inlined
def _score(target: Packed, bits: Array, scale: float, work: HalfStepBuffers) -> tuple[float, float]:
    count_differences(target.words, bits, work.apart)
    total, size, scale, _, _ = survey(target.table, target.span, work.pairs, scale, work.apart)
    if abs(total) <= ROUNDING * size:
        return 0.0, -math.inf
    return np.sign(total), scale + math.log(abs(total))


@inlined
def _slope_signs(target: Packed, work: HalfStepBuffers, bits: Array) -> None:
    """bits = g(z), at a random point z."""
    form, count, units = target.form, len(work.apart), len(target.columns)
    dots, pulls, point = work.pairs[DOT], work.pairs[PULL], work.point[:units]
    fill_uniform(work.random, point)
    own, total, size = 0.0, 0.0, 0.0
    for unit in range(units):
        own += point[unit]
    for first in range(0, count, 32):
        lanes.store(sums_where(target.column_words, first, point), dots, first)
    if form.family == EXPONENT:
        for pair in range(count):
            pulls[pair] = work.pairs[LOG_WEIGHT, pair] + form.a * (2 * dots[pair] - own)
        to_relative(work.pairs[WEIGHT_SIGN], pulls[:count], NEGLIGIBLE)
    else:
        copy(work.pairs[WEIGHT], pulls)
        for _ in range(int(form.a) - 1):
            for pair in range(len(pulls)):
                pulls[pair] *= (2 * dots[pair] - own + form.b) * (1 / (units + form.b))
    for pair in range(len(pulls)):
        total += pulls[pair]
        size += abs(pulls[pair])
    if form.family != EXPONENT or form.b == 0:
        take_signs(target, pulls, 1.0, size, work, bits)
        return
    for index in range(len(bits)):  # a kernel on distance also draws the point back
        bits[index] = 0
    for first in range(0, units, 32):
        lanes.store(sums_where(target.words, first, pulls), work.field, first)
    for unit in range(units):
        push = 2 * work.field[unit] - total * (1 + point[unit])
        on = push > 0 if abs(push) > ROUNDING * size else is_on(work.last, unit)
        bits[unit >> 6] |= np.uint64(on) << np.uint64(unit & 63)


@nested
def try_random_starts(target: Packed, bits: Array, scale: float, work: HalfStepBuffers) -> None:
    """Replace `bits` by the best g(z) that beats it."""
    candidate = work.candidate[: len(bits)]
    best_sign, best_log = _score(target, bits, scale, work)
    for _ in range(RANDOM_STARTS):
        _slope_signs(target, work, candidate)
        if differs(candidate, bits):
            sign, log = _score(target, candidate, scale, work)
            if sign > best_sign or (sign == best_sign != 0 and sign * (log - best_log) > 1e-10):
                best_sign, best_log = sign, log
                copy(candidate, bits)
