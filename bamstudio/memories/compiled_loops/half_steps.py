"""Compiled pieces of a BAM's half-step, which updates one ±1 layer from the other."""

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
    NEGLIGIBLE,
    PULL,
    SAFE_LOG_SPAN,
    WEIGHT,
    WEIGHT_SIGN,
    flip_sums,
    to_relative,
)
from bamstudio.memories.dynamics.slopes import RANDOM_STARTS
from bamstudio.memories.kernels.profiles import EXPONENT, KernelForm
from bamstudio.memories.stored import LOG, RELATIVE, SIGN
from bamstudio.memories.surfaces.base import ROUNDING


class BitLayer(NamedTuple):
    """One layer's stored ±1 patterns as bits, with its kernel's value at each Hamming distance."""

    words: Array
    columns: Array  # uint8 (units, pairs / 8): for each unit, which pairs have it on
    table: Array
    span: float
    top: float  # the log of the table's largest value
    peak_gap: float  # k at distance 0 minus the largest other k, both over the largest k
    direction: float  # +1 if the kernel's gradient at 0 points to the pattern, −1 if away, or 0
    form: KernelForm
    mixing: Array
    log_mixing: float
    column_words: Array  # uint64 (pairs / 64, units): the same bits as `columns`


class WorkArrays(NamedTuple):
    """Work arrays for a half-step. Most are padded with zeros to a multiple of 32 entries."""

    pairs: Array  # float64 (6, pairs)
    distances: Array  # int64 (pairs,)
    field: Array  # float64 (units,)
    shares32: Array  # float32 (pairs,)
    point: Array  # float64 (units,)
    order: Array  # int64 (units,)
    thresholds: Array  # float64 (units,), all 0
    last: Array  # uint64 (words,)
    candidate: Array  # uint64 (words,)
    random: Array  # uint64 (1,)
    flips: Array  # where a one-layer run records its flips; empty if it records none
    scores: Array


@inlined
def write_weights(source: BitLayer, with_logs: bool, pairs: Array, distances: Array) -> float:
    """Write each pair's kernel weight, divided by a common factor, and return the factor's log."""
    weights, logs, signs, table = pairs[WEIGHT], pairs[LOG_WEIGHT], pairs[WEIGHT_SIGN], source.table
    scale = source.top
    if with_logs or source.span >= SAFE_LOG_SPAN:
        for pair in range(len(distances)):
            distance = np.uint64(distances[pair])
            signs[pair], logs[pair] = table[SIGN, distance], table[LOG, distance]
    if source.span < SAFE_LOG_SPAN:
        for pair in range(len(distances)):
            weights[pair] = table[RELATIVE, np.uint64(distances[pair])]
    else:
        copy(logs, weights)
        scale = to_relative(signs, weights[: len(distances)], -700.0)
    if len(source.mixing):
        scale += source.log_mixing
        for pair in range(len(distances)):
            total = 0.0
            for other in range(len(distances)):
                total += source.mixing[pair, other] * weights[other]
            pairs[DOT, pair] = total
        for pair in range(len(distances)):
            weights[pair], signs[pair] = pairs[DOT, pair], np.sign(pairs[DOT, pair])
            logs[pair] = scale + np.log(abs(weights[pair]))
    return scale


@inlined
def write_signs(
    target: BitLayer, pulls: Array, direction: float, size: float, work: WorkArrays, bits: Array
) -> bool:
    """Set `bits` to sign(direction × Σ pullsᵢ patternᵢ), and return whether any sum was 0.

    `size` is Σ |pullsᵢ|. Sums are taken in float32, and again in float64 if they are close to 0.
    """
    shrink, total, units = direction / size if size else 0.0, 0.0, len(target.columns)
    for pair in range(len(pulls)):
        share = pulls[pair] * shrink
        work.shares32[pair] = share if abs(share) > 1e-20 else 0.0
        total += share
    margin, tied = (len(pulls) + 8) * 1e-7, False
    for index in range(len(bits)):
        bits[index] = 0
    for first in range(0, units, 32):
        sums = sums_where(target.words, first, work.shares32)
        real = (ONE << np.uint64(min(32, units - first))) - ONE
        on = lanes.above(sums, total / 2 + margin) & real
        near_zero = lanes.above(sums, total / 2 - margin) & real & ~on
        while near_zero:
            lowest = near_zero & (~near_zero + ONE)
            unit, near_zero = first + popcount(lowest - ONE), near_zero ^ lowest
            exact = 2 * shrink * sum_where(target.columns[unit], pulls) - total
            tied |= abs(exact) <= ROUNDING
            if exact > 0 if abs(exact) > ROUNDING else is_on(work.last, unit):
                on |= lowest
        bits[first >> 6] |= on << np.uint64(first & 63)
    return tied


@inlined
def _score(target: BitLayer, bits: Array, scale: float, work: WorkArrays) -> tuple[float, float]:
    count_differences(target.words, bits, work.distances)
    total, size, scale, _, _ = flip_sums(
        target.table, target.span, work.pairs, scale, work.distances
    )
    if abs(total) <= ROUNDING * size:
        return 0.0, -math.inf
    return np.sign(total), scale + math.log(abs(total))


@inlined
def _random_gradient_signs(target: BitLayer, work: WorkArrays, bits: Array) -> None:
    """Set `bits` to the signs of the negative energy gradient at a random point."""
    form, count, units = target.form, len(work.distances), len(target.columns)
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
        write_signs(target, pulls, 1.0, size, work, bits)
        return
    for index in range(len(bits)):  # a distance kernel's gradient also has a term in the point
        bits[index] = 0
    for first in range(0, units, 32):
        lanes.store(sums_where(target.words, first, pulls), work.field, first)
    for unit in range(units):
        push = 2 * work.field[unit] - total * (1 + point[unit])
        on = push > 0 if abs(push) > ROUNDING * size else is_on(work.last, unit)
        bits[unit >> 6] |= np.uint64(on) << np.uint64(unit & 63)


@nested
def try_random_starts(target: BitLayer, bits: Array, scale: float, work: WorkArrays) -> None:
    """Replace `bits` by the gradient signs at a random point, whenever that lowers the energy."""
    candidate = work.candidate[: len(bits)]
    best_sign, best_log = _score(target, bits, scale, work)
    for _ in range(RANDOM_STARTS):
        _random_gradient_signs(target, work, candidate)
        if differs(candidate, bits):
            sign, log = _score(target, candidate, scale, work)
            if sign > best_sign or (sign == best_sign != 0 and sign * (log - best_log) > 1e-10):
                best_sign, best_log = sign, log
                copy(candidate, bits)
