"""Every compiled loop of recall. They call each other, so they share one module.

A half-step fixes one layer, which gives each stored pair a weight wᵢ, and seeks the state of the
other layer that maximises the score Σ wᵢ k(state, storedᵢ). The energy is −½ of that score.
Kernel values leave the range of a float, so they travel as a logarithm and a sign, or relative to
the largest one.
"""

import math
from typing import NamedTuple

import numpy as np

from bamstudio.core.arrays import Array, compiled, inlined, nested

# Kernel families: (r·t + b)ᵃ, and exp(a r·t − b (‖r‖² + ‖t‖²)).
POWER, EXPONENT = range(2)
GRADIENT, STOCHASTIC, HILL_CLIMB, STEEPEST, CONTINUOUS = range(5)
RUNNING, CONVERGED, CYCLE = range(3)
# Rows of a layer's table, which has a column for each Hamming distance h. RELATIVE is k(h) / k(0).
# REACH is the largest |k| within one flip of h; HERE, MEAN and SLOPE are in units of it.
LOG, SIGN, RELATIVE, LOG_REACH, RELATIVE_REACH, HERE, MEAN, SLOPE = range(8)

RANDOM_STARTS = 10
ROUNDING = 1e-12
NEGLIGIBLE = -45.0  # the log of a term that no sum of floats would notice
SETTLED = 1e-4  # a grey layer that moves less than this has stopped


class KernelForm(NamedTuple):
    family: int
    a: float
    b: float


class Stored(NamedTuple):
    """One layer's stored vectors and kernel."""

    values: Array  # float32 (pairs, units)
    norms: Array  # ‖values‖² of each pair
    words: Array  # uint64 (words, pairs); no rows if the vectors are grey
    table: Array
    mixing: Array  # turns kernel values into weights; no rows if they are the same
    form: KernelForm
    span: float  # how far the table's logarithms spread
    log_mixing: float = 0.0  # the log of the unit that `mixing` is in


class Work(NamedTuple):
    """Scratch space for one run at a time. The arrays are rows of `pairs` and `units`."""

    pairs: Array  # float64 (8, pairs)
    distances: Array  # int64 (pairs,)
    field: Array  # float64 (units,)
    units: Array  # float32 (3, units)
    order: Array  # int64 (units,)
    scale: Array  # float64 (1,): the log of the unit that WEIGHT is in
    random: Array  # uint64 (1,)
    history: Array  # uint64 (steps + 1,): a hash of the cue, then of each half-step's result
    quiet: Array  # int64 (1,): how many half-steps in a row changed nothing


WEIGHT, LOG_WEIGHT, WEIGHT_SIGN, DOT, TERM, TERM_LOG, TERM_SIGN, PULL = range(8)
LAST, POINT, CANDIDATE = range(3)


class Journal(NamedTuple):
    """What one half-step did. A score is (sign, log). With no rows, nothing is noted."""

    starts: Array  # float32 (1 + RANDOM_STARTS, units): g(0), then the other candidates
    start_scores: Array
    flips: Array
    flip_scores: Array
    counts: Array  # int64: flips made, and the winning candidate


# ---- Bits and random numbers


@nested
def _popcount(word: np.uint64) -> np.int64:
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))


@nested
def _pack(state: Array, index: int) -> np.uint64:
    part = state[64 * index : 64 * index + 64]
    word = np.uint64(0)
    for bit in range(len(part)):
        word |= np.uint64(part[bit] > 0) << np.uint64(bit)
    return word


@nested
def _is_bipolar(state: Array) -> bool:
    greys = 0
    for unit in range(len(state)):
        greys += abs(state[unit]) != 1
    return greys == 0


@inlined
def _differs(state: Array, other: Array) -> bool:
    changes = 0
    for unit in range(len(state)):
        changes += abs(state[unit] - other[unit]) > SETTLED
    return changes > 0


@nested
def _scramble(word: np.uint64) -> np.uint64:
    """SplitMix64's output function."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@nested
def _hash(state: Array) -> np.uint64:
    word = np.uint64(1)
    for index in range((len(state) + 63) // 64):
        word = _scramble(word + np.uint64(0x9E3779B97F4A7C15)) ^ _pack(state, index)
    return word


@compiled
def fill_uniform(random: Array, out: Array) -> None:
    """Fill `out` with numbers uniform in [−1, 1)."""
    first = random[0]
    for index in range(len(out)):
        word = _scramble(first + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15))
        out[index] = np.float32(np.int32(word >> np.uint64(40))) * np.float32(2.0**-23) - 1
    random[0] = first + np.uint64(len(out)) * np.uint64(0x9E3779B97F4A7C15)


@compiled
def fill_order(random: Array, out: Array) -> None:
    """Fill `out` with a random permutation."""
    counter = random[0]
    for index in range(len(out)):
        counter += np.uint64(0x9E3779B97F4A7C15)
        other = ((_scramble(counter) >> np.uint64(32)) * np.uint64(index + 1)) >> np.uint64(32)
        out[index] = out[other]
        out[other] = index
    random[0] = counter


@compiled
def begin(cue: Array, seed: int, work: Work) -> None:
    """Start a run. Each cue gets a random stream of its own, wherever it stands in a batch."""
    digest = _hash(cue)
    work.random[0] = _scramble(digest) ^ _scramble(np.uint64(seed) + np.uint64(1))
    work.history[0] = digest if _is_bipolar(cue) else ~digest
    work.quiet[0] = 0


# ---- Kernels


@nested
def _kernel(form: KernelForm, dot: float, norms: float) -> tuple[float, float]:
    """The sign and log of k(r, t), from r·t and ‖r‖² + ‖t‖²."""
    if form.family == EXPONENT:
        return 1.0, form.a * dot - form.b * norms
    base = dot + form.b
    if base == 0:
        return 0.0, -math.inf
    return (-1.0 if base < 0 and form.a % 2 else 1.0), form.a * math.log(abs(base))


@compiled
def kernel_logs(form: KernelForm, dots: Array, norms: Array, signs: Array, logs: Array) -> None:
    for index in range(len(dots)):
        signs[index], logs[index] = _kernel(form, dots[index], norms[index])


@nested
def _norm(state: Array) -> float:
    total = 0.0
    for unit in range(len(state)):
        total += np.float64(state[unit]) ** 2
    return total


@inlined
def _find_dots(values: Array, state: Array, dots: Array) -> None:
    """Four rows at a time, since short loops are mostly overhead."""
    whole = len(dots) // 4
    for block in range(whole):
        pair = 4 * block
        first, second = values[pair], values[pair + 1]
        third, fourth = values[pair + 2], values[pair + 3]
        a = b = c = d = 0.0
        for unit in range(len(state)):
            value = np.float64(state[unit])
            a += value * first[unit]
            b += value * second[unit]
            c += value * third[unit]
            d += value * fourth[unit]
        dots[pair], dots[pair + 1], dots[pair + 2], dots[pair + 3] = a, b, c, d
    for pair in range(4 * whole, len(dots)):
        total = 0.0
        for unit in range(len(state)):
            total += np.float64(values[pair, unit]) * np.float64(state[unit])
        dots[pair] = total


@inlined
def _compare(stored: Stored, state: Array, work: Work) -> bool:
    """Find Hamming distances and return True if all is bipolar; else find dot products."""
    words, distances = stored.words, work.distances
    if len(words) == 0 or not _is_bipolar(state):
        _find_dots(stored.values, state, work.pairs[DOT])
        return False
    for pair in range(len(distances)):
        distances[pair] = 0
    for index in range(len(words)):
        word = _pack(state, index)
        for pair in range(len(distances)):
            distances[pair] += _popcount(word ^ words[index, pair])
    return True


@nested
def _relative(signs: Array, logs: Array, out: Array) -> float:
    """Write sign × exp(log) in units of the largest one, and return that one's log."""
    top = -math.inf
    for pair in range(len(logs)):
        top = max(top, logs[pair])
    if top == -math.inf:
        top = 0.0
    for pair in range(len(logs)):
        gap = logs[pair] - top
        out[pair] = signs[pair] * math.exp(gap) if gap > NEGLIGIBLE else 0.0
    return top


@compiled
def weigh(source: Stored, state: Array, work: Work) -> None:
    """Find the weight that a fixed layer gives to each pair."""
    weights, logs, signs = work.pairs[WEIGHT], work.pairs[LOG_WEIGHT], work.pairs[WEIGHT_SIGN]
    table, distances, dots = source.table, work.distances, work.pairs[DOT]
    if _compare(source, state, work):
        nearest = 0
        if source.form.family == EXPONENT:
            # Only differences of distance matter here, so one table serves at any depth.
            nearest = len(state)
            for pair in range(len(distances)):
                nearest = min(nearest, distances[pair])
        for pair in range(len(distances)):
            distance = np.uint64(distances[pair])
            weights[pair] = table[RELATIVE, distance - np.uint64(nearest)]
            signs[pair], logs[pair] = table[SIGN, distance], table[LOG, distance]
        work.scale[0] = table[LOG, nearest]
    else:
        norm = _norm(state)
        top = -math.inf
        for pair in range(len(dots)):
            signs[pair], logs[pair] = _kernel(source.form, dots[pair], norm + source.norms[pair])
            top = max(top, logs[pair])
        work.scale[0] = top if top > -math.inf else 0.0
        for pair in range(len(dots)):
            weights[pair] = signs[pair] * math.exp(logs[pair] - work.scale[0])
    if len(source.mixing):
        work.scale[0] += source.log_mixing
        for pair in range(len(dots)):
            total = 0.0
            for other in range(len(dots)):
                total += source.mixing[pair, other] * weights[other]
            dots[pair] = total
        for pair in range(len(dots)):
            weights[pair], signs[pair] = dots[pair], np.sign(dots[pair])
            logs[pair] = work.scale[0] + np.log(abs(dots[pair]))


@nested
def _weigh_equally(work: Work) -> None:
    """With one layer there is no other side, and every pattern weighs 1."""
    for pair in range(work.pairs.shape[1]):
        work.pairs[WEIGHT, pair] = work.pairs[WEIGHT_SIGN, pair] = 1.0
        work.pairs[LOG_WEIGHT, pair] = 0.0
    work.scale[0] = 0.0


# ---- The score


@inlined
def _packed_terms(target: Stored, work: Work) -> float:
    """Write wᵢ × REACH(hᵢ) to TERM, and return the log of the unit that they are in."""
    table, distances, terms = target.table, work.distances, work.pairs[TERM]
    if target.span < 300:
        # No weight that underflowed can matter under so mild a kernel, so skip the exponentials.
        for pair in range(len(terms)):
            reach = table[RELATIVE_REACH, np.uint64(distances[pair])]
            terms[pair] = work.pairs[WEIGHT, pair] * reach
        return work.scale[0] + table[LOG_REACH, 0]
    logs = work.pairs[TERM_LOG]
    for pair in range(len(terms)):
        logs[pair] = work.pairs[LOG_WEIGHT, pair] + table[LOG_REACH, np.uint64(distances[pair])]
    return _relative(work.pairs[WEIGHT_SIGN], logs, terms)


@nested
def _grey_terms(target: Stored, norm: float, work: Work) -> float:
    """Write wᵢ k(state, storedᵢ) to TERM, and return the log of the unit that they are in."""
    signs, logs = work.pairs[TERM_SIGN], work.pairs[TERM_LOG]
    for pair in range(len(logs)):
        sign, log = _kernel(target.form, work.pairs[DOT, pair], norm + target.norms[pair])
        signs[pair] = sign * work.pairs[WEIGHT_SIGN, pair]
        logs[pair] = log + work.pairs[LOG_WEIGHT, pair]
    return _relative(signs, logs, work.pairs[TERM])


@inlined
def _sum_terms(target: Stored, packed: bool, work: Work) -> tuple[float, float]:
    """The score, and the sum of its terms' sizes, in the unit of TERM."""
    total, size = 0.0, 0.0
    for pair in range(len(work.distances)):
        term = work.pairs[TERM, pair]
        if packed:
            term *= target.table[HERE, np.uint64(work.distances[pair])]
        total += term
        size += abs(term)
    return total, size


@inlined
def _as_score(total: float, size: float, scale: float) -> tuple[float, float]:
    if abs(total) <= ROUNDING * size:
        return 0.0, -math.inf
    return np.sign(total), scale + math.log(abs(total))


@nested
def _score(target: Stored, state: Array, work: Work) -> tuple[float, float]:
    """The sign and log of Σ wᵢ k(state, storedᵢ), under the weights in `work`."""
    packed = _compare(target, state, work)
    scale = _packed_terms(target, work) if packed else _grey_terms(target, _norm(state), work)
    total, size = _sum_terms(target, packed, work)
    return _as_score(total, size, scale)


# ---- The gradient methods


@inlined
def _combine(values: Array, shares: Array, field: Array) -> None:
    """field = Σ sharesᵢ valuesᵢ, four rows at a time."""
    units = values.shape[1]
    for unit in range(units):
        field[unit] = 0.0
    whole = len(shares) // 4
    for block in range(whole):
        pair = 4 * block
        a, b, c, d = shares[pair], shares[pair + 1], shares[pair + 2], shares[pair + 3]
        if a != 0 or b != 0 or c != 0 or d != 0:
            first, second = values[pair], values[pair + 1]
            third, fourth = values[pair + 2], values[pair + 3]
            for unit in range(units):
                field[unit] += (
                    a * first[unit] + b * second[unit] + c * third[unit] + d * fourth[unit]
                )
    for pair in range(4 * whole, len(shares)):
        row, share = values[pair], shares[pair]
        for unit in range(units):
            field[unit] += share * row[unit]


@nested
def _find_pulls(target: Stored, work: Work) -> None:
    """Write to PULL how hard each stored vector pulls a point whose dot products are in DOT."""
    form, dots, pulls = target.form, work.pairs[DOT], work.pairs[PULL]
    if form.family == POWER:
        shrink = 1 / (target.values.shape[1] + form.b)
        for pair in range(len(pulls)):
            pulls[pair] = work.pairs[WEIGHT, pair]
        for _ in range(int(form.a) - 1):
            for pair in range(len(pulls)):
                pulls[pair] *= (dots[pair] + form.b) * shrink
    else:
        logs = work.pairs[TERM_LOG]
        for pair in range(len(pulls)):
            logs[pair] = (
                work.pairs[LOG_WEIGHT, pair] + form.a * dots[pair] - form.b * target.norms[pair]
            )
        _relative(work.pairs[WEIGHT_SIGN], logs, pulls)


@inlined
def _take_signs(
    target: Stored, pulls: Array, point: Array, drag: float, work: Work, out: Array
) -> None:
    """out = sgn(Σ pullsᵢ (storedᵢ − drag × point)). A zero keeps the unit's last value."""
    total, size = 0.0, 0.0
    for pair in range(len(pulls)):
        total += pulls[pair]
        size += abs(pulls[pair])
    field, last = work.field, work.units[LAST]
    _combine(target.values, pulls, field)
    for unit in range(len(out)):
        push = field[unit] - drag * total * point[unit]
        is_off = (push < 0) if abs(push) > ROUNDING * size else (last[unit] < 0)
        out[unit] = -1 if is_off else 1


@inlined
def _start_at_origin(target: Stored, work: Work, out: Array) -> None:
    """out = g(0)."""
    form = target.form
    pulls = work.pairs[WEIGHT]
    # Every stored vector has the same slope at 0, unless its length counts or the slope vanishes.
    if (form.b == 0 and form.a > 1) if form.family == POWER else len(target.words) == 0:
        for pair in range(len(pulls)):
            work.pairs[DOT, pair] = 0.0
        _find_pulls(target, work)
        pulls = work.pairs[PULL]
    _take_signs(target, pulls, work.units[LAST], 0.0, work, out)


@nested
def _note_start(target: Stored, state: Array, row: int, work: Work, journal: Journal) -> None:
    for unit in range(len(state)):
        journal.starts[row, unit] = state[unit]
    journal.start_scores[row, 0], journal.start_scores[row, 1] = _score(target, state, work)


@nested
def _try_random_starts(target: Stored, state: Array, work: Work, journal: Journal) -> None:
    """Replace `state` by the best g(z) that beats it."""
    point, candidate = work.units[POINT][: len(state)], work.units[CANDIDATE][: len(state)]
    form = target.form
    drag = 2 * form.b / form.a if form.family == EXPONENT else 0.0
    best_sign, best_log = _score(target, state, work)
    for row in range(1, RANDOM_STARTS + 1):
        fill_uniform(work.random, point)
        _find_dots(target.values, point, work.pairs[DOT])
        _find_pulls(target, work)
        _take_signs(target, work.pairs[PULL], point, drag, work, candidate)
        if len(journal.starts):
            _note_start(target, candidate, row, work, journal)
        if not _differs(candidate, state):
            continue
        sign, log = _score(target, candidate, work)
        if sign > best_sign or (sign == best_sign != 0 and sign * (log - best_log) > 1e-10):
            best_sign, best_log = sign, log
            journal.counts[1] = row
            for unit in range(len(state)):
                state[unit] = candidate[unit]


@nested
def _shift_to_mean(target: Stored, state: Array, work: Work) -> None:
    """The mean-shift step: move to the mean of the stored vectors, weighted by their terms."""
    _find_dots(target.values, state, work.pairs[DOT])
    _find_pulls(target, work)
    total = 0.0
    for pair in range(len(work.distances)):
        total += work.pairs[PULL, pair]
    _combine(target.values, work.pairs[PULL], work.field)
    for unit in range(len(state)):
        state[unit] = work.field[unit] / total


# ---- The methods that flip one unit at a time


@inlined
def _survey(target: Stored, state: Array, work: Work) -> tuple[float, float, float, float]:
    """Prepare to price flips. Returns the score, its size, the unit's log, and a base gain.

    With bipolar vectors, flipping unit j gains base + stateⱼ Σ PULLᵢ storedᵢⱼ.
    """
    if len(target.words) == 0:
        scale = _grey_terms(target, float(len(state)), work)
        total, size = _sum_terms(target, len(target.words) > 0, work)
        return total, size, scale, -total
    scale = _packed_terms(target, work)
    table, total, size, base = target.table, 0.0, 0.0, 0.0
    for pair in range(len(work.distances)):
        term, distance = work.pairs[TERM, pair], np.uint64(work.distances[pair])
        total += term * table[HERE, distance]
        size += abs(term)
        base += term * table[MEAN, distance]
        work.pairs[PULL, pair] = term * table[SLOPE, distance]
    return total, size, scale, base


@inlined
def _packed_gain(words: Array, pulls: Array, unit: int) -> float:
    row, bit = words[unit >> 6], np.uint64(1) << np.uint64(unit & 63)
    total = 0.0
    for pair in range(len(pulls)):
        total += pulls[pair] if row[pair] & bit else -pulls[pair]
    return total


@nested
def _grey_gain(target: Stored, state: Array, unit: int, scale: float, work: Work) -> float:
    """The score after a flip, in the unit `scale`."""
    form, total = target.form, 0.0
    floor = scale + NEGLIGIBLE - 2 * form.a if form.family == EXPONENT else -math.inf
    for pair in range(len(work.distances)):
        if work.pairs[TERM_LOG, pair] >= floor:
            dot = work.pairs[DOT, pair] - 2.0 * state[unit] * target.values[pair, unit]
            sign, log = _kernel(form, dot, len(state) + target.norms[pair])
            log += work.pairs[LOG_WEIGHT, pair]
            total += sign * work.pairs[WEIGHT_SIGN, pair] * math.exp(log - scale)
    return total


@inlined
def _flip(target: Stored, state: Array, unit: int, work: Work) -> None:
    state[unit] = -state[unit]
    if len(target.words):
        row, bit = target.words[unit >> 6], np.uint64(1) << np.uint64(unit & 63)
        step = 1 if state[unit] > 0 else -1
        for pair in range(len(row)):
            work.distances[pair] += -step if row[pair] & bit else step
    else:
        for pair in range(len(work.distances)):
            work.pairs[DOT, pair] += 2.0 * state[unit] * target.values[pair, unit]


@nested
def _descend(
    target: Stored, state: Array, steepest: bool, once: bool, work: Work, journal: Journal
) -> None:
    """Flip units while that lowers the energy: the best one each time, or in random sweeps."""
    units, words, pulls, field = len(state), target.words, work.pairs[PULL], work.field
    order = work.order[:units]
    packed = _compare(target, state, work)
    total, size, scale, base = _survey(target, state, work)
    place, moved = units, True
    while True:
        # Large logarithms carry more rounding error.
        least = size * (ROUNDING + 1e-15 * (abs(scale) + target.span))
        chosen = -1
        if steepest:
            if packed:
                _combine(target.values, pulls, field)
            best = 0.0
            for unit in range(units):
                if packed:
                    gain = base + state[unit] * field[unit]
                else:
                    gain = base + _grey_gain(target, state, unit, scale, work)
                if gain > best + least:
                    chosen, best = unit, gain
        while not steepest and chosen < 0:
            if place == units:
                if not moved or (once and journal.counts[0] > 0):
                    break
                fill_order(work.random, order)
                place, moved = 0, False
            unit = order[place]
            place += 1
            if packed:
                gain = base + state[unit] * _packed_gain(words, pulls, unit)
            else:
                gain = base + _grey_gain(target, state, unit, scale, work)
            if gain > least:
                chosen, moved = unit, True
        if chosen < 0:
            return
        _flip(target, state, chosen, work)
        total, size, scale, base = _survey(target, state, work)
        count = journal.counts[0]
        if count < len(journal.flips):
            journal.flips[count] = chosen
            scores = journal.flip_scores
            scores[count, 0], scores[count, 1] = _as_score(total, size, scale)
        journal.counts[0] += 1


# ---- Runs


@nested
def _fill_probe(stored: Stored, state: Array, work: Work) -> None:
    """Give each grey or unknown unit of a probe the sign of its field, so that it can flip."""
    filled = work.units[CANDIDATE][: len(state)]
    _find_dots(stored.values, state, work.pairs[DOT])
    _find_pulls(stored, work)
    _take_signs(stored, work.pairs[PULL], state, 0.0, work, filled)
    for unit in range(len(state)):
        if abs(state[unit]) != 1:
            state[unit] = filled[unit]


@compiled
def advance(
    source: Stored,
    target: Stored,
    given: Array,
    state: Array,
    method: int,
    one_layer: bool,
    step: int,
    work: Work,
    journal: Journal,
) -> int:
    """Take half-step number `step`, from `given` to `state`, and say whether the run has ended.

    With one layer, a step is a sweep that goes on from `state`.
    """
    last = work.units[LAST]
    for unit in range(len(state)):
        last[unit] = state[unit]
    journal.counts[0] = journal.counts[1] = 0
    if one_layer:
        _weigh_equally(work)
        if not _is_bipolar(state):
            _fill_probe(target, state, work)
    else:
        weigh(source, given, work)
        if method == CONTINUOUS:
            _shift_to_mean(target, state, work)
        else:
            _start_at_origin(target, work, state)
    if len(journal.starts):
        _note_start(target, state, journal.counts[1], work, journal)
    if method == STOCHASTIC:
        _try_random_starts(target, state, work, journal)
    elif method in (HILL_CLIMB, STEEPEST):
        _descend(target, state, method == STEEPEST, one_layer, work, journal)

    work.quiet[0] = 0 if _differs(state, last) else work.quiet[0] + 1
    if work.quiet[0] == (1 if one_layer else 2):
        return CONVERGED
    if not one_layer and method in (GRADIENT, STEEPEST):
        history = work.history
        history[step + 1] = _hash(state)
        for earlier in range(step - 2, -1, -2):
            if history[earlier + 1] == history[step + 1] and history[earlier] == history[step]:
                return CYCLE
    return RUNNING


@compiled
def run_all(
    near: Stored,
    far: Stored,
    cues: Array,
    answers: Array,
    outcomes: Array,
    method: int,
    one_layer: bool,
    max_steps: int,
    seed: int,
    work: Work,
    journal: Journal,
) -> None:
    """Run each cue to its end, in place. `answers` start at 0; `near` is the cues' own layer."""
    for index in range(len(cues)):
        cue, answer = cues[index], answers[index]
        begin(cue, seed, work)
        outcome = RUNNING
        for step in range(max_steps):
            if one_layer or step % 2:
                outcome = advance(far, near, answer, cue, method, one_layer, step, work, journal)
            else:
                outcome = advance(near, far, cue, answer, method, one_layer, step, work, journal)
            if outcome != RUNNING:
                break
        outcomes[index] = outcome


@compiled
def score_all(
    source: Stored, target: Stored, givens: Array, states: Array, work: Work, scores: Array
) -> None:
    """The score of each state. A `givens` with no columns means that there is one layer."""
    for index in range(len(states)):
        if givens.shape[1]:
            weigh(source, givens[index], work)
        else:
            _weigh_equally(work)
        scores[index, 0], scores[index, 1] = _score(target, states[index], work)
