"""Sums that stay in vector registers. LLVM leaves loops this short in memory, or scalar.

A `Lanes` value is a few floats side by side. LLVM turns it into whatever the processor has.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model


class Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _address(context: Any, builder: Any, kind: Any, given: Any) -> Any:
    lanes, array, index = given
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), lanes.type.as_pointer())


@intrinsic(prefer_literal=True)
def zeros(_: Any, like: Any, count: Any) -> Any:
    """`count` lanes of the same floats as the array `like`."""
    lanes = Lanes(like.dtype, count.literal_value)
    return lanes(like, count), lambda context, *_: ir.Constant(context.get_value_type(lanes), None)


@intrinsic
def load(_: Any, like: Any, array: Any, index: Any) -> Any:
    """As many lanes as `like` has, from a contiguous array, which must be long enough."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.load(_address(context, builder, array, given), align=4)

    return like(like, array, types.intp), build


@intrinsic
def store(_: Any, lanes: Any, array: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> None:
        builder.store(given[0], _address(context, builder, array, given), 4)

    return types.none(lanes, array, types.intp), build


def _spread(builder: Any, value: Any, vector: Any) -> Any:
    if value.type == vector:
        return value
    first = builder.insert_element(ir.Constant(vector, None), value, cgutils.int32_t(0))
    places = ir.Constant(ir.VectorType(cgutils.int32_t, vector.count), None)
    return builder.shuffle_vector(first, first, places)


@intrinsic
def add_where(_: Any, sums: Any, terms: Any, bits: Any) -> Any:
    """Add lanes, or one number, to each lane whose bit is set."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        own, low = given[0], builder.trunc(given[2], ir.IntType(sums.count))
        chosen = builder.bitcast(low, ir.VectorType(ir.IntType(1), sums.count))
        return builder.select(chosen, builder.fadd(own, _spread(builder, given[1], own.type)), own)

    return sums(sums, terms if isinstance(terms, Lanes) else sums.dtype, types.uint64), build


@intrinsic
def add(_: Any, first: Any, second: Any) -> Any:
    return first(first, second), lambda context, builder, signature, given: builder.fadd(*given)


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        sums, count = given[0], lanes.count
        while count := count // 2:
            kind = ir.VectorType(cgutils.int32_t, count)
            halves = (ir.Constant(kind, list(range(at, at + count))) for at in (0, count))
            sums = builder.fadd(*(builder.shuffle_vector(sums, sums, half) for half in halves))
        return builder.extract_element(sums, cgutils.int32_t(0))

    return lanes.dtype(lanes), build


@intrinsic
def above(_: Any, lanes: Any, level: Any) -> Any:
    """A bit for each lane that is above the level."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        marks = builder.fcmp_ordered(">", given[0], _spread(builder, given[1], given[0].type))
        return builder.zext(builder.bitcast(marks, ir.IntType(lanes.count)), ir.IntType(64))

    return types.uint64(lanes, lanes.dtype), build
