"""States as bits, and the random streams of `streams.py`."""

import numpy as np

from bamstudio.core.arrays import Array, compiled, inlined

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
ONE = np.uint64(1)


@inlined
def popcount(word: np.uint64) -> np.int64:
    word -= (word >> ONE) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))


@inlined
def is_on(bits: Array, unit: int) -> bool:
    return (bits[np.uint64(unit >> 6)] >> np.uint64(unit & 63)) & ONE == ONE


@inlined
def pack(values: Array, bits: Array) -> int:
    """Set a bit for each positive value. Returns how many values are neither +1 nor −1."""
    greys = 0
    for index in range(len(bits)):
        part, word = values[64 * index : 64 * index + 64], np.uint64(0)
        for bit in range(len(part)):
            word |= np.uint64(part[bit] > 0) << np.uint64(bit)
            greys += abs(part[bit]) != 1
        bits[index] = word
    return greys


@inlined
def unpack(bits: Array, values: Array) -> None:
    for index in range(len(bits)):
        part, word = values[64 * index : 64 * index + 64], bits[index]
        for bit in range(len(part)):
            part[bit] = 1 if (word >> np.uint64(bit)) & ONE else -1


@inlined
def copy(source: Array, target: Array) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@inlined
def differs(first: Array, second: Array) -> bool:
    changes = np.uint64(0)
    for index in range(len(first)):
        changes |= first[index] ^ second[index]
    return changes != 0


@inlined
def count_differences(words: Array, bits: Array, apart: Array) -> None:
    """The Hamming distance to each of the (words, pairs) vectors."""
    for pair in range(len(apart)):
        apart[pair] = popcount(bits[0] ^ words[0, pair])
    for index in range(1, len(bits)):
        word, row = bits[index], words[index]
        for pair in range(len(apart)):
            apart[pair] += popcount(word ^ row[pair])


@inlined
def scramble(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inlined
def digest(bits: Array) -> np.uint64:
    word = ONE
    for index in range(len(bits)):
        word = scramble(word + GOLDEN) ^ bits[index]
    return word


@inlined
def fill_uniform(random: Array, out: Array) -> None:
    first = random[0]
    for index in range(len(out)):
        word = scramble(first + np.uint64(index + 1) * GOLDEN)
        out[index] = np.float32(np.int32(word >> np.uint64(40))) * np.float32(2.0**-23) - 1
    random[0] = first + np.uint64(len(out)) * GOLDEN


@compiled
def fill_order(random: Array, out: Array) -> None:
    first = random[0]
    for index in range(len(out)):  # apart from the swaps, so that it vectorises
        word = scramble(first + np.uint64(index + 1) * GOLDEN)
        out[index] = ((word >> np.uint64(32)) * np.uint64(index + 1)) >> np.uint64(32)
    for index in range(len(out)):
        other = np.uint64(out[index])
        out[index] = out[other]
        out[other] = index
    random[0] = first + np.uint64(len(out)) * GOLDEN
