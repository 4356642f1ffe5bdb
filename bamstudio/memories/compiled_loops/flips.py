"""Twins of the flippers in `surfaces/`. Each notes as many flips as `flips` has room for."""

import math

import numpy as np

from bamstudio.core.arrays import Array, compiled, inlined
from bamstudio.memories.compiled_loops import lanes
from bamstudio.memories.compiled_loops.bits import (
    ONE,
    count_differences,
    is_on,
    sum_where,
    sums_where,
)
from bamstudio.memories.kernels.profiles import EXPONENT, KernelForm
from bamstudio.memories.stored import HERE, LOG_REACH, MEAN, RELATIVE_REACH, SLOPE
from bamstudio.memories.surfaces.base import ROUNDING

# Rows of the scratch array `pairs`, which has a column for each pair, and zeros up to a multiple of
# 32. WEIGHT is in a unit whose log is passed as `scale`.
WEIGHT, LOG_WEIGHT, WEIGHT_SIGN, TERM, PULL, DOT = range(6)
MILD = 300  # under a kernel whose logs spread less than this, no weight that underflows matters
NEGLIGIBLE = -45.0  # the log of a term that no sum of floats would notice
LOG_4 = math.log(4)


@inlined
def to_relative(signs: Array, logs: Array, floor: float) -> float:
    """Turn logs into sign × exp(log), in units of the largest, and return that one's log."""
    top = -math.inf
    for pair in range(len(logs)):
        top = max(top, logs[pair])
    top = top if top > -math.inf else 0.0
    for pair in range(len(logs)):
        gap = logs[pair] - top
        logs[pair] = signs[pair] * math.exp(gap) if gap > floor else 0.0
    return top


@inlined
def survey(
    table: Array, span: float, pairs: Array, scale: float, apart: Array
) -> tuple[float, float, float, float, float]:
    """`survey_table`, with the pulls written to PULL and their sum returned last.

    `scale` includes the table's largest log.
    """
    terms, pulls = pairs[TERM], pairs[PULL]
    if span < MILD:
        for pair in range(len(apart)):
            terms[pair] = pairs[WEIGHT, pair] * table[RELATIVE_REACH, np.uint64(apart[pair])]
    else:
        for pair in range(len(apart)):
            terms[pair] = pairs[LOG_WEIGHT, pair] + table[LOG_REACH, np.uint64(apart[pair])]
        scale = to_relative(pairs[WEIGHT_SIGN], terms[: len(apart)], NEGLIGIBLE)
    total, size, base, pull = 0.0, 0.0, 0.0, 0.0
    for pair in range(len(apart)):
        term, distance = terms[pair], np.uint64(apart[pair])
        total += term * table[HERE, distance]
        size += abs(term)
        base += term * table[MEAN, distance]
        pulls[pair] = term * table[SLOPE, distance]
        pull += pulls[pair]
    return total, size, scale, base, pull


@inlined
def _least(size: float, scale: float, span: float) -> float:
    return size * (ROUNDING + 1e-15 * (abs(scale) + span))


@inlined
def _bar(bar: float, log_unit: float) -> float:
    return bar * math.exp(min(max(-log_unit, -600), 600)) if bar else 0.0


@inlined
def _note(
    flips: Array, scores: Array, count: int, unit: int, total: float, size: float, scale: float
) -> None:
    if count < len(flips):
        is_zero = abs(total) <= ROUNDING * size
        flips[count] = unit
        scores[count, 0] = 0.0 if is_zero else np.sign(total)
        scores[count, 1] = -math.inf if is_zero else scale + math.log(abs(total))


@compiled
def flip_by_table(
    words: Array,
    columns: Array,
    table: Array,
    span: float,
    pairs: Array,
    scale: float,
    log_field: float,
    bits: Array,
    order: Array,
    bars: Array,
    most: int | np.int64,
    apart: Array,
    field: Array,
    flips: Array,
    scores: Array,
) -> int:
    """Sweep in `order`; or if that is empty, make up to `most` steepest flips. Counts them."""
    count_differences(words, bits, apart)
    total, size, unit_log, base, pulled = survey(table, span, pairs, scale, apart)
    count, place, pulls = 0, 0, pairs[PULL]
    while count < most:
        least, chosen, best = _least(size, unit_log, span), -1, 0.0
        if len(order) == 0:
            for first in range(0, len(columns), 32):
                lanes.store(sums_where(words, first, pulls), field, first)
            for unit in range(len(columns)):
                gain = base + (2 * field[unit] - pulled) * (1 if is_on(bits, unit) else -1)
                if gain > best + least:
                    chosen, best = unit, gain
        while chosen < 0 and place < len(order):
            pull = 2 * sum_where(columns[np.uint64(order[place])], pulls) - pulled
            gain = base + pull * (2.0 * is_on(bits, order[place]) - 1)
            if gain > _bar(bars[place], unit_log - log_field - LOG_4) + least:
                chosen = order[place]
            place += 1
        if chosen < 0:
            break
        row, bit = words[chosen >> 6], ONE << np.uint64(chosen & 63)
        step = -1 if is_on(bits, chosen) else 1
        bits[chosen >> 6] ^= bit
        for pair in range(len(apart)):
            apart[pair] += -step if row[pair] & bit else step
        total, size, unit_log, base, pulled = survey(table, span, pairs, scale, apart)
        _note(flips, scores, count, chosen, total, size, unit_log)
        count += 1
    return count


@inlined
def closed_kernel(form: KernelForm, dot: float, norms: float) -> tuple[float, float]:
    """The sign and log of k(r, t), from r·t and ‖r‖² + ‖t‖²."""
    if form.family == EXPONENT:
        return 1.0, form.a * dot - form.b * norms
    base = dot + form.b
    if base == 0:
        return 0.0, -math.inf
    return (-1.0 if base < 0 and form.a % 2 else 1.0), form.a * math.log(abs(base))


@compiled
def flip_among_greys(
    values: Array,
    norms: Array,
    form: KernelForm,
    span: float,
    pairs: Array,
    log_field: float,
    state: Array,
    order: Array,
    bars: Array,
    flips: Array,
    scores: Array,
) -> int:
    """Sweep in `order`, from the dot products in DOT."""
    dots, logs, signs = pairs[DOT, : len(values)], pairs[TERM], pairs[PULL]
    count, place, chosen = 0, 0, -1
    while True:
        scale, total, size = -math.inf, 0.0, 0.0
        for pair in range(len(dots)):
            sign, log = closed_kernel(form, dots[pair], len(state) + norms[pair])
            signs[pair], logs[pair] = sign * pairs[WEIGHT_SIGN, pair], log + pairs[LOG_WEIGHT, pair]
            scale = max(scale, logs[pair])
        scale = scale if scale > -math.inf else 0.0
        for pair in range(len(dots)):
            term = math.exp(logs[pair] - scale)
            total, size = total + signs[pair] * term, size + term
        if chosen >= 0:
            _note(flips, scores, count - 1, chosen, total, size, scale)
        floor = scale + NEGLIGIBLE - 2 * form.a if form.family == EXPONENT else -math.inf
        least, chosen = _least(size, scale, span), -1
        while chosen < 0 and place < len(order):
            unit, gain = order[place], -total
            for pair in range(len(dots)):
                if logs[pair] >= floor:
                    dot = dots[pair] - 2.0 * state[unit] * values[pair, unit]
                    sign, log = closed_kernel(form, dot, len(state) + norms[pair])
                    log += pairs[LOG_WEIGHT, pair] - scale
                    gain += sign * pairs[WEIGHT_SIGN, pair] * math.exp(min(log, 600))
            if gain > _bar(bars[place], scale - log_field - LOG_4) + least:
                chosen = unit
            place += 1
        if chosen < 0:
            return count
        state[chosen], count = -state[chosen], count + 1
        for pair in range(len(dots)):
            dots[pair] += 2.0 * state[chosen] * values[pair, chosen]


@compiled
def flip_by_weights(
    columns: Array,
    least: float,
    size: float,
    stride: float,
    total: float,
    fields: Array,
    state: Array,
    order: Array,
    bars: Array,
    flips: Array,
    scores: Array,
) -> int:
    """Sweep in `order`. A flip changes what a unit sends by `stride`; `total` is sᵀWs."""
    count = 0
    for place in range(len(order)):
        unit = order[place]
        if -state[unit] * fields[unit] > bars[place] + least:
            state[unit] = -state[unit]
            change, column = stride * state[unit], columns[unit]
            total += 2 * change * fields[unit]
            for other in range(len(fields)):
                fields[other] += change * column[other]
            _note(flips, scores, count, unit, total, size, 0.0)
            count += 1
    return count
