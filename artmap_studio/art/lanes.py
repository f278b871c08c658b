"""A numba type for 32 float32 values that are computed together, and pointers to them.

Left to itself, LLVM keeps a loop's running sums in memory. With `Lanes` they stay in vector registers on any CPU, and
the code still reads like the scalar equation. Numbers mix freely with lanes, so one function serves for 32 rows
against a category (scoring) and for a row against 32 categories (training).

Pointers are unchecked and own nothing: they must point into arrays that the Python caller keeps alive.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

WIDTH = 32  # four AVX2 registers: enough independent sums to hide latency, few enough not to spill

# Annotations for compiled functions, where numba works out the real types.
Lanes = Any
Pointer = Any
intrinsic: Callable[[Any], Any] = extending.intrinsic  # callers leave out the first parameter, unknown to type checkers

_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)
_FLOATS, _INTEGERS, _BITS = (ir.VectorType(item, WIDTH) for item in (_FLOAT, _INDEX, ir.IntType(1)))
_FUSE = ("contract",)  # allows fused multiply-adds, and nothing else of fast-math


class _LanesType(types.Type): ...


class _MaskType(types.Type): ...


class _PointerType(types.Type): ...


_lanes, _mask, _pointer = _LanesType("lanes"), _MaskType("lane_mask"), _PointerType("lane_pointer")
for _type, _shape in ((_LanesType, _FLOATS), (_MaskType, _BITS), (_PointerType, _FLOATS.as_pointer())):
    register_model(_type)(lambda manager, kind, shape=_shape: models.PrimitiveModel(manager, kind, shape))


def aligned_zeros(*shape: int) -> np.ndarray:
    """A float32 array that starts on a cache line, so that no load of lanes straddles two."""
    size = int(np.prod(shape))
    spare = np.zeros(size + 16, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + size].reshape(shape)


def blocks(count: int) -> int:
    """How many blocks of lanes hold `count` values."""
    return -(-count // WIDTH)


def _widen(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind in (_lanes, _mask):
        return value
    single = builder.insert_element(_FLOATS(ir.Undefined), context.cast(builder, value, kind, types.float32), _INDEX(0))
    return builder.shuffle_vector(single, single, _INTEGERS(None))


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Code generation for `emit(builder, *vectors)`, with numbers among the arguments spread over all lanes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *(_widen(context, builder, *pair) for pair in zip(values, signature.args, strict=True)))

    return lower


def _call(builder: Any, name: str, *values: Any) -> Any:
    """One of LLVM's own functions. No NaN may enter, which makes a maximum one instruction."""
    vector = values[0].type
    shape = ir.FunctionType(vector, [vector] * len(values))
    function = cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}.v{vector.count}f32")
    return builder.call(function, values, fastmath=("nnan", "nsz"))


def _define_operator(function: Any, result: Any, emit: Callable[..., Any]) -> None:
    def typer(left, right):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202 - numba compares signatures
        fits = all(side == _lanes or isinstance(side, types.Number) for side in (left, right))
        return result if fits and _lanes in (left, right) else None

    type_callable(function)(lambda context: typer)
    for sides in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
        lower_builtin(function, *sides)(_lowering(emit))


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _function in (getattr(operator, _name), getattr(operator, "i" + _name)):
        _define_operator(_function, _lanes, lambda b, x, y, name=_instruction: getattr(b, name)(x, y, flags=_FUSE))
for _function, _sign in {operator.gt: ">", operator.ge: ">=", operator.lt: "<", operator.eq: "=="}.items():
    _define_operator(_function, _mask, lambda b, x, y, sign=_sign: b.fcmp_ordered(sign, x, y))
for _function, _instruction in {operator.and_: "and_", operator.or_: "or_"}.items():
    type_callable(_function)(lambda context: lambda left, right: _mask if left == right == _mask else None)
    lower_builtin(_function, _MaskType, _MaskType)(_lowering(lambda b, x, y, name=_instruction: getattr(b, name)(x, y)))


def _address(builder: Any, pointer: Any, index: Any) -> Any:
    return builder.gep(pointer, [index], inbounds=True)


type_callable(operator.getitem)(lambda context: lambda at, index: _lanes if at == _pointer else None)
type_callable(operator.setitem)(lambda context: lambda at, index, value: types.none if at == _pointer else None)


@lower_builtin(operator.getitem, _PointerType, types.Integer)
def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_address(builder, *values), align=4)


@lower_builtin(operator.setitem, _PointerType, types.Integer, types.Any)
def _store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    builder.store(_widen(context, builder, values[2], signature.args[2]), _address(builder, *values[:2]), align=4)
    return context.get_dummy_value()


def _row_address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    indices = [context.cast(builder, values[1], signature.args[1], types.intp)]
    indices += [context.get_constant(types.intp, 0)] * (kind.ndim - 1)
    address = cgutils.get_item_pointer(context, builder, kind, array, indices, wraparound=False)
    return builder.bitcast(address, context.get_value_type(signature.return_type))


def _check_floats(array: Any) -> None:
    if array.dtype != types.float32 or array.layout != "C":
        raise TypeError(f"a pointer needs a contiguous float32 array, not {array}")


@intrinsic
def numbers_at(typing: Any, array: Any, index: Any) -> Any:
    """A pointer to the numbers from `array[index]` on."""
    _check_floats(array)
    return types.CPointer(types.float32)(array, index), _row_address


@intrinsic
def lanes_at(typing: Any, array: Any, index: Any) -> Any:
    """A pointer to the lanes from `array[index]` on."""
    _check_floats(array)
    return _pointer(array, index), _row_address


@intrinsic
def shifted(typing: Any, pointer: Any, steps: Any) -> Any:
    """A pointer of either kind, moved on by `steps` of its items."""
    return pointer(pointer, types.intp), lambda context, builder, signature, values: _address(builder, *values)


def _larger(builder: Any, x: Any, y: Any) -> Any:
    return _call(builder, "maxnum", x, y)


def _smaller(builder: Any, x: Any, y: Any) -> Any:
    return _call(builder, "minnum", x, y)


@intrinsic
def spread(typing: Any, x: Any) -> Any:
    """A number in every lane."""
    return _lanes(x), _lowering(lambda builder, x: x)


@intrinsic
def positions(typing: Any) -> Any:
    """0, 1, 2, ... across the lanes."""
    return _lanes(), _lowering(lambda builder: _FLOATS([float(lane) for lane in range(WIDTH)]))


@intrinsic
def maximum(typing: Any, x: Any, y: Any) -> Any:
    return _lanes(x, y), _lowering(_larger)


@intrinsic
def minimum(typing: Any, x: Any, y: Any) -> Any:
    return _lanes(x, y), _lowering(_smaller)


@intrinsic
def span(typing: Any, x: Any, low: Any, high: Any) -> Any:
    """max(x, high) - min(x, low), where none is negative.

    Such floats sort as their bits do, and comparing bits leaves the CPU's adders free, which doubles the speed.
    """

    def emit(builder: Any, *values: Any) -> Any:
        x, low, high = (builder.bitcast(value, _INTEGERS) for value in values)
        ends = (builder.select(builder.icmp_signed(sign, x, end), x, end) for sign, end in ((">", high), ("<", low)))
        return builder.fsub(*(builder.bitcast(end, _FLOATS) for end in ends))

    return _lanes(x, low, high), _lowering(emit)


@intrinsic
def where(typing: Any, mask: Any, x: Any, y: Any) -> Any:
    return _lanes(_mask, x, y), _lowering(lambda builder, mask, x, y: builder.select(mask, x, y))


@intrinsic
def fused(typing: Any, x: Any, y: Any, z: Any) -> Any:
    """x y + z, rounded alike in every kernel. Written with operators, it is fused in some places and not in others."""
    return _lanes(x, y, z), _lowering(lambda builder, *values: _call(builder, "fmuladd", *values))


@intrinsic
def any_of(typing: Any, mask: Any) -> Any:
    bits = ir.IntType(WIDTH)
    return types.boolean(_mask), _lowering(lambda b, mask: b.icmp_unsigned("!=", b.bitcast(mask, bits), bits(0)))


@intrinsic
def count_of(typing: Any, mask: Any) -> Any:
    return types.int32(_mask), _lowering(lambda builder, mask: builder.ctpop(builder.bitcast(mask, _INDEX)))


@intrinsic
def sqrt(typing: Any, x: Any) -> Any:
    return _lanes(x), _lowering(lambda builder, x: _call(builder, "sqrt", x))


def _exp(builder: Any, x: Any) -> Any:
    def constant(value: float) -> Any:
        return _FLOATS([float(np.float32(value))] * WIDTH)

    def multiply_add(a: Any, b: Any, c: Any) -> Any:
        return _call(builder, "fmuladd", a, b, c)

    # e^x = 2^n e^r. Adding 1.5 * 2^23 rounds x / ln 2 to n and leaves n in the low bits.
    x = _larger(builder, x, constant(-40.0))
    rounder = constant(1.5 * 2**23)
    rounded = multiply_add(x, constant(1 / np.log(2)), rounder)
    rest = multiply_add(builder.fsub(rounded, rounder), constant(-np.log(2)), x)
    series = constant(1 / 720)
    for factorial in (120, 24, 6, 2, 1, 1):
        series = multiply_add(series, rest, constant(1 / factorial))
    exponent = builder.shl(builder.bitcast(rounded, _INTEGERS), _INTEGERS([23] * WIDTH))
    return builder.bitcast(builder.add(builder.bitcast(series, _INTEGERS), exponent), _FLOATS)


@intrinsic
def exp(typing: Any, x: Any) -> Any:
    """e^x for x up to 80. It never falls below e^-40, so products of two stay clear of slow denormal numbers."""
    return _lanes(x), _lowering(_exp)


def _folding(combine: Callable[..., Any]) -> Callable[..., Any]:
    """Code generation that combines all lanes into one number, by halves."""

    def emit(builder: Any, x: Any) -> Any:
        count = WIDTH
        while count := count // 2:
            picks = (ir.VectorType(_INDEX, count)(list(range(start, start + count))) for start in (0, count))
            x = combine(builder, *(builder.shuffle_vector(x, x, pick) for pick in picks))
        return builder.extract_element(x, _INDEX(0))

    return _lowering(emit)


@intrinsic
def total(typing: Any, x: Any) -> Any:
    return types.float32(x), _folding(lambda builder, x, y: builder.fadd(x, y))


@intrinsic
def highest(typing: Any, x: Any) -> Any:
    return types.float32(x), _folding(_larger)


@intrinsic
def lowest(typing: Any, x: Any) -> Any:
    return types.float32(x), _folding(_smaller)
