"""SIMD operations for the compiled loops, whose sums are too short for LLVM to vectorise.

A `Lanes` value is a fixed number of floats (its lanes), held in the processor's vector registers.
"""

from collections.abc import Callable, Sequence

from llvmlite import ir
from llvmlite.ir import IRBuilder, Value
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.datamodel import DataModelManager
from numba.core.typing import Signature
from numba.extending import intrinsic, models, register_model

_Values = Sequence[Value]
_Intrinsic = tuple[Signature, Callable[..., Value | None]]  # a signature and its code generator


class Lanes(types.Type):
    def __init__(self, dtype: types.Float, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _address(context: BaseContext, builder: IRBuilder, kind: types.Array, given: _Values) -> Value:
    lanes, array, index = given
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), lanes.type.as_pointer())


@intrinsic(prefer_literal=True)
def zeros(_: object, like: types.Array, count: types.IntegerLiteral) -> _Intrinsic:
    """Return a vector of `count` zeros, with the dtype of the array `like`."""
    lanes = Lanes(like.dtype, count.literal_value)
    return lanes(like, count), lambda context, *_: ir.Constant(context.get_value_type(lanes), None)


@intrinsic
def load(_: object, like: Lanes, array: types.Array, index: types.Integer) -> _Intrinsic:
    """Return a vector as long as `like`, read from a contiguous array without a bounds check."""

    def build(context: BaseContext, builder: IRBuilder, _: Signature, given: _Values) -> Value:
        return builder.load(_address(context, builder, array, given), align=4)

    return like(like, array, types.intp), build


@intrinsic
def store(_: object, lanes: Lanes, array: types.Array, index: types.Integer) -> _Intrinsic:
    def build(context: BaseContext, builder: IRBuilder, _: Signature, given: _Values) -> None:
        builder.store(given[0], _address(context, builder, array, given), 4)

    return types.none(lanes, array, types.intp), build


def _broadcast(builder: IRBuilder, value: Value, vector: ir.VectorType) -> Value:
    if value.type == vector:
        return value
    first = builder.insert_element(ir.Constant(vector, None), value, cgutils.int32_t(0))
    places = ir.Constant(ir.VectorType(cgutils.int32_t, vector.count), None)
    return builder.shuffle_vector(first, first, places)


@intrinsic
def add_where(_: object, sums: Lanes, terms: types.Type, bits: types.Integer) -> _Intrinsic:
    """Return `sums` with `terms` (a vector or a number) added in each lane whose bit is set."""

    def build(context: BaseContext, builder: IRBuilder, _: Signature, given: _Values) -> Value:
        own, low = given[0], builder.trunc(given[2], ir.IntType(sums.count))
        chosen = builder.bitcast(low, ir.VectorType(ir.IntType(1), sums.count))
        return builder.select(
            chosen, builder.fadd(own, _broadcast(builder, given[1], own.type)), own
        )

    return sums(sums, terms if isinstance(terms, Lanes) else sums.dtype, types.uint64), build


@intrinsic
def add(_: object, first: Lanes, second: Lanes) -> _Intrinsic:
    return first(first, second), lambda context, builder, signature, given: builder.fadd(*given)


@intrinsic
def total(_: object, lanes: Lanes) -> _Intrinsic:
    def build(context: BaseContext, builder: IRBuilder, _: Signature, given: _Values) -> Value:
        sums, count = given[0], lanes.count
        while count := count // 2:
            kind = ir.VectorType(cgutils.int32_t, count)
            halves = (ir.Constant(kind, list(range(at, at + count))) for at in (0, count))
            sums = builder.fadd(*(builder.shuffle_vector(sums, sums, half) for half in halves))
        return builder.extract_element(sums, cgutils.int32_t(0))

    return lanes.dtype(lanes), build


@intrinsic
def above(_: object, lanes: Lanes, level: types.Number) -> _Intrinsic:
    """Return a bit mask of the lanes that are greater than `level`."""

    def build(context: BaseContext, builder: IRBuilder, _: Signature, given: _Values) -> Value:
        marks = builder.fcmp_ordered(">", given[0], _broadcast(builder, given[1], given[0].type))
        return builder.zext(builder.bitcast(marks, ir.IntType(lanes.count)), ir.IntType(64))

    return types.uint64(lanes, lanes.dtype), build
