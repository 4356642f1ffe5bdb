"""The stored pairs, and the edits that they allow."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import model_validator

from bamstudio.core.arrays import Array
from bamstudio.core.errors import MAX_PATTERNS, MAX_UNITS, InputError, check_size, shape_text
from bamstudio.core.settings import Settings, seed_setting, setting
from bamstudio.memories.trace import Side
from bamstudio.patterns.noise import random_patterns, resample
from bamstudio.patterns.text import BITS, UNREADABLE, decode_text, encode_text
from bamstudio.project.records import Patterns, PatternsField, Record

SIDES: tuple[Side, ...] = ("x", "y")
_SAMPLE = 32  # patterns that decide the scale of a side of real numbers
_EMPTY = Patterns.empty((8, 8))


class Pairs(Record):
    """The immutable list of stored (x, y) pattern pairs, each with a name and an on/off switch.

    A side listed in `text` holds a row of eight bits for each character. On a grey side listed in
    `photo`, +1 is white, as it always is in colour. A side listed in `real` holds any finite
    numbers. Elsewhere values lie in [−1, 1], and +1 is ink.
    """

    names: tuple[str, ...] = ()
    enabled: tuple[bool, ...] = ()
    x: PatternsField = _EMPTY
    y: PatternsField = _EMPTY
    text: tuple[Side, ...] = ()
    photo: tuple[Side, ...] = ()
    real: tuple[Side, ...] = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not len(self.names) == len(self.enabled) == len(self.x) == len(self.y):
            raise InputError("names, switches, x and y differ in count")
        if any(self.side(side).shape[1:] != (BITS,) for side in self.text):
            raise InputError(f"text needs {BITS} columns")
        if any(self.side(side).peak > 1 and side not in self.real for side in SIDES):
            raise InputError("values must lie in [−1, 1]")
        return self

    @classmethod
    def of(
        cls,
        x: Array,
        y: Array,
        names: Sequence[str],
        text: tuple[Side, ...] = (),
        photo: tuple[Side, ...] = (),
        real: tuple[Side, ...] = (),
    ) -> Self:
        """Return pairs that are all switched on. A side with a value outside [−1, 1] is real."""
        xs, ys, enabled = Patterns.of(x), Patterns.of(y), (True,) * len(names)
        real = tuple(s for s, it in zip(SIDES, (xs, ys), strict=True) if s in real or it.peak > 1)
        photo, names = tuple(side for side in photo if side not in real), tuple(names)
        return cls(names=names, enabled=enabled, x=xs, y=ys, text=text, photo=photo, real=real)

    def __len__(self) -> int:
        return len(self.names)

    def side(self, side: Side) -> Patterns:
        return self.x if side == "x" else self.y

    def is_photo(self, side: Side) -> bool:
        return side in self.photo or self.side(side).colour

    def has_greys(self, side: Side) -> bool:
        """Return whether a side holds more than ±1, so that a 0 there need not be unknown."""
        return side in self.real or self.side(side).has_greys

    def spread(self, side: Side) -> float:
        """Return the typical size of a real side's numbers, to two digits. Elsewhere it is 1."""
        if side not in self.real or not self:
            return 1.0
        sample = self.side(side).take(range(min(len(self), _SAMPLE))).stack()
        return float(f"{np.sqrt(np.square(sample, dtype=float).mean()):.2g}") or 1.0

    def full_scale(self, side: Side) -> float:
        """Return the value that is drawn, and painted, at full strength."""
        if side not in self.real:
            return 1.0
        # A few outliers must not leave all the other numbers pale.
        return float(f"{min(self.side(side).peak, 3 * self.spread(side)):.2g}") or 1.0

    def active(self) -> list[int]:
        """Return the rows that are switched on, which are those that the memory stores."""
        return [row for row, on in enumerate(self.enabled) if on]

    def reading(self, side: Side, state: Array) -> str | None:
        """Return a state decoded as text, or None if its side does not hold text."""
        return decode_text(state) if side in self.text else None

    def take(self, rows: Sequence[int]) -> Self:
        """Return a copy that holds only the pairs at these rows, in this order."""
        names, enabled = (tuple(it[row] for row in rows) for it in (self.names, self.enabled))
        return self.replace(names=names, enabled=enabled, x=self.x.take(rows), y=self.y.take(rows))

    def emptied(self, units: Sequence[int]) -> "Pairs":
        """Return no pairs, with these numbers of units in x and y. A shape that fits is kept."""
        sides = {}
        for side, count in zip(SIDES, units, strict=False):
            shape = self.side(side).shape[:2]
            sides[side] = Patterns.empty(shape if math.prod(shape) == count else (1, count))
        return Pairs(x=sides["x"], y=sides.get("y", _EMPTY))

    def extended(self, more: "Pairs") -> "Pairs":
        """Return a copy with `more` appended. Text is padded to fit; other shapes must agree."""
        if not self:
            return more
        mine = self
        for side in set(self.text) & set(more.text):
            length = max(self.side(side).shape[0], more.side(side).shape[0])
            mine, more = mine.resized(side, (length, BITS)), more.resized(side, (length, BITS))
        for side in set(more.photo) - set(self.photo):
            if not more.side(side).colour:  # among ink, a photograph must not become a negative
                more = more.replace(**{side: more.side(side).mapped(np.negative)})
        return mine.replace(
            names=mine.names + more.names,
            enabled=mine.enabled + more.enabled,
            x=mine.x + more.x,
            y=mine.y + more.y,
            real=tuple(sorted({*mine.real, *more.real})),
        )

    def with_blank(self, name: str) -> "Pairs":
        x, y = (self.blank(side)[None] for side in ("x", "y"))
        return self.extended(Pairs.of(x, y, [name], self.text, self.photo))

    def blank(self, side: Side) -> Array:
        shape = self.side(side).shape
        off = 0 if side in self.real else -1
        return encode_text("", shape[0]) if side in self.text else np.full(shape, off, np.float32)

    def renamed(self, row: int, name: str) -> Self:
        return self.replace(names=(*self.names[:row], name, *self.names[row + 1 :]))

    def switched(self, rows: Sequence[int], on: bool) -> Self:
        chosen = set(rows)
        enabled = tuple(on if row in chosen else was for row, was in enumerate(self.enabled))
        return self.replace(enabled=enabled)

    def painted(self, row: int, side: Side, grid: Array) -> Self:
        return self.replace(**{side: self.side(side).with_grid(row, grid)})

    def typed(self, row: int, side: Side, text: str) -> Self:
        """Return a copy with one pattern set to `text`, enlarging its side if needed."""
        roomy = self.with_room(side, text)
        return roomy.painted(row, side, encode_text(text, roomy.side(side).shape[0]))

    def with_vector(self, row: int, side: Side, vector: Array) -> Self:
        """Return a copy with one pattern set to `vector`, resizing its side if that is blank."""
        sized = self.sized_for(side, vector)
        return sized.painted(row, side, vector.reshape(sized.side(side).shape))

    def sized_for(self, side: Side, vector: Array) -> Self:
        """Return the pairs with a blank side resized to fit `vector`. Raise if it cannot fit."""
        shape = self.side(side).shape
        if vector.size == math.prod(shape) and len(vector) in {1, shape[0]}:
            return self
        # Among several rows of units, one that is all off was probably typed.
        if self.has_ink(side) or (shape[0] == 1 and len(self) > 1):
            wanted, typed = shape_text(shape), shape_text(vector.shape)
            if len(vector) == 1:
                wanted, typed = f"{math.prod(shape):,}", f"{vector.size:,}"
            raise InputError(
                f"Each {side} has {wanted} units, but you typed {typed}. "
                f"To change the size of every {side}, use Resize"
            )
        return self.resized(side, (len(vector), vector.shape[1]))

    def with_vectors(
        self, names: Sequence[str], vectors: Sequence[Sequence[Array]], noun: str
    ) -> "Pairs":
        """Return a copy with these x and y vectors appended. An unused blank list is dropped."""
        is_unused = len(self) <= 1 or self.x.shape[0] > 1
        kept = Pairs() if is_unused and not self.has_ink("x", "y") else self
        stacks = []
        for side, typed in zip(SIDES, vectors, strict=False):
            kept = kept.sized_for(side, typed[0])
            stacks.append(np.array([vector.reshape(kept.side(side).shape) for vector in typed]))
        if len(stacks) == 1:
            has_own_y = kept and kept.y.shape != kept.x.shape
            stacks.append(np.array([kept.blank("y")] * len(names)) if has_own_y else stacks[0])
        names = [name or f"{noun} {number}" for number, name in enumerate(names, len(kept) + 1)]
        return kept.extended(Pairs.of(stacks[0], stacks[1], names, kept.text, kept.photo))

    def with_room(self, side: Side, text: str) -> Self:
        return self.resized(side, (max(len(text), self.side(side).shape[0]), BITS))

    def resized(self, side: Side, shape: tuple[int, int]) -> Self:
        """Return a copy with one side resized. Pictures are stretched; text is padded or cut."""
        patterns = self.side(side)
        if shape == patterns.shape[:2]:
            return self
        if side in self.text and shape[1] != BITS:
            raise InputError(f"Text needs {BITS} columns, one for each bit of a character")
        check_size(len(self), math.prod((*shape, *patterns.shape[2:])), f"The {side} patterns")

        def padded(grids: Array) -> Array:
            texts = np.tile(encode_text("", shape[0]), (len(grids), 1, 1))
            texts[:, : grids.shape[1]] = grids[:, : shape[0]]
            return texts

        change = padded if side in self.text else lambda grids: resample(grids, shape)
        return self.replace(**{side: patterns.mapped(change)})

    def reads_as_text(self, side: Side) -> bool:
        is_legible = (UNREADABLE not in decode_text(grid) for grid in self.side(side))
        return self.side(side).shape[1:] == (BITS,) and all(is_legible)

    def as_text(self, side: Side, on: bool) -> Self:
        """Return a copy with a side marked as text or not. Pictures turn into their names."""
        if not on:
            return self.replace(text=tuple(other for other in self.text if other != side))
        patterns: Patterns | Array = self.side(side)
        if not self.reads_as_text(side):
            names = [name.split(" → ")[0 if side == "x" else -1] for name in self.names]
            texts = [name.encode("latin-1", "ignore").decode("latin-1")[:12] for name in names]
            patterns = np.reshape([encode_text(text, 12) for text in texts], (len(self), 12, BITS))
        photo, real = (tuple(it for it in sides if it != side) for sides in (self.photo, self.real))
        text = tuple(sorted({*self.text, side}))
        return self.replace(**{side: patterns}, text=text, photo=photo, real=real)

    def has_ink(self, *sides: Side) -> bool:
        return any(side in self.real or it.max() > -1 for side in sides for it in self.side(side))


class Shape(Settings):
    rows: int = setting(8, "Rows", "For text, the characters.", low=1, high=MAX_UNITS)
    columns: int = setting(8, "Columns", "Pictures stretch to fit.", low=1, high=MAX_UNITS)


class RandomPairs(Settings):
    count: int = setting(5, "How many", "How many to add.", low=1, high=MAX_PATTERNS)
    activity: float = setting(0.5, "Share on", "The share of units that are on.", low=0, high=1)
    seed: int = seed_setting()

    def check_room(self, pairs: Pairs) -> None:
        for side in SIDES:
            check_size(len(pairs) + self.count, math.prod(pairs.side(side).shape), "The pairs")

    def added_to(self, pairs: Pairs) -> Pairs:
        self.check_room(pairs)
        total, rng = len(pairs) + self.count, np.random.default_rng(self.seed)

        def drawn(side: Side) -> Array:
            shape = pairs.side(side).shape
            if side in pairs.real:
                return rng.normal(0, pairs.spread(side), (self.count, *shape))
            return random_patterns(self.count, shape, rng, self.activity)

        x, y = map(drawn, SIDES)
        names = [f"Random {number + 1}" for number in range(len(pairs), total)]
        return pairs.extended(Pairs.of(x, y, names, pairs.text, pairs.photo))
