"""The plugin contract: all that a backend imports from tfcompat.

A backend is a module (or any object) with functions marked `@hookimpl`. It must implement
`tfcompat_backend`; every other hook is a *kernel*, and optional. A kernel that returns None
declines the call, for instance for a dtype that it lacks, and the bundled backends take over.

The core checks arguments before a kernel runs and words every error, so that all backends fail
alike. Kernels may be called from several threads at once. An array argument may be read-only,
strided or misaligned, is always in native byte order, and must be neither modified nor kept.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeAlias

import numpy as np
import pluggy

__all__ = [
    "CONTRACT_VERSION",
    "MISSING",
    "NO_KIND",
    "Array",
    "Backend",
    "DeviceArray",
    "ElementType",
    "FeatureKeys",
    "Hooks",
    "Limits",
    "Node",
    "Reason",
    "Region",
    "Rejected",
    "Spans",
    "Value",
    "hookimpl",
]

CONTRACT_VERSION = 1
"""Goes up when the meaning of a hook changes. New hooks leave it as it is."""

hookimpl = pluggy.HookimplMarker("tfcompat")
_hookspec = pluggy.HookspecMarker("tfcompat")

if TYPE_CHECKING:
    Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
else:
    Array = np.ndarray


class DeviceArray(Protocol):
    """An immutable array outside NumPy. `__array__` fetches it to the host."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    def __array__(self) -> Array: ...
    def __dlpack__(self, **options: Any) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...


class Backend(NamedTuple):
    """What a backend says of itself. Its name is that of its entry point."""

    contract: int
    """The contract version that it was written for, as a literal number."""
    summary: str = ""
    """One line for `tfcompat backends`."""
    array_type: type | None = None
    """The class of the `DeviceArray`s that its kernels return, if any."""


class ElementType(NamedTuple):
    """A TensorFlow dtype as plain data."""

    enum: int
    """Its number in TensorFlow's `DataType`."""
    numpy: np.dtype[Any]
    """The dtype of its arrays: `object`, holding `bytes`, for strings; plain integers for the
    quantized types; an ml_dtypes type for bfloat16 and the 8-, 4- and 2-bit types."""
    field: int
    """The number of the TensorProto field that holds its typed values."""
    name: str
    """TensorFlow's name for it, such as "float32" or "qint8"."""


class Limits(NamedTuple):
    """Bounds on untrusted input. A kernel checks them before it allocates."""

    fill_bytes: int
    """The bytes that a tensor may gain by repeating its last value, or zeros. A repeated string
    counts as its length plus 8."""
    rank: int
    """The rank of a tensor with values."""
    proto_depth: int
    """How deep messages and groups may nest."""
    record_bytes: int
    """The length of one record."""


FeatureKeys: TypeAlias = tuple[tuple[bytes, int], ...]
"""The features to parse, as (key, kind). No key comes twice. A kind is a field number of the
Feature message: 1 for bytes (arrays of `object`), 2 for float32 and 3 for int64."""

Spans: TypeAlias = list[tuple[bytes, Array]]
"""Strings that still lie in larger buffers, as (data, bounds) for each buffer in turn. `bounds`
is an int64 matrix, with a row (start, stop) for each string `data[start:stop]`."""

MISSING = -1
"""In place of a count: the record lacks the key."""
NO_KIND = -2
"""In place of a count: the Feature is there, but holds no list, not even an empty one."""

Reason: TypeAlias = Literal[
    "malformed",
    "dtype",
    "shape",
    "content_size",
    "bool",
    "not_bytes",
    "fill_limit",
    "depth_limit",
    "kind",
]


class Rejected(Exception):
    """Raised by a kernel for bad input, as `Rejected(reason, *facts)`.

    Each hook lists its reasons and the facts that go with them.
    """

    @property
    def reason(self) -> Reason:
        reason: Reason = self.args[0]
        return reason

    @property
    def facts(self) -> tuple[Any, ...]:
        return self.args[1:]


class Value:
    """A tensor in a graph. Two are the same tensor only if they are the same object."""

    __slots__ = ("constant", "dtype", "shape")

    def __init__(
        self, dtype: str, shape: tuple[int | None, ...] | None, constant: Array | None = None
    ) -> None:
        self.dtype = dtype
        """TensorFlow's name for it, such as "float32". A TensorList is a "variant"."""
        self.shape = shape
        """None stands for a size, or a rank, that may change from call to call."""
        self.constant = constant
        """Its array, if that is known already, as a weight's is. It never changes: keep it."""


class Node(NamedTuple):
    """An op of TensorFlow's whose outputs follow from its inputs alone."""

    op: str
    """Its type, such as "Conv2D"."""
    attrs: Mapping[str, Any]
    """All its attrs, defaults included. Text and dtypes are `str`, and shapes as in `Value`.

    The functions of an If, a Case or a While are `Region`s. A branch has no inputs, and a loop's
    `cond` and `body` have its variables. They may use values from around them as well, which are
    then the last inputs of their node too, unless they are constants.
    """
    inputs: tuple[Value, ...]
    outputs: tuple[Value, ...]


class Region(NamedTuple):
    """A part of a graph. Each node comes after those whose outputs it uses."""

    inputs: tuple[Value, ...]
    """Constants are not among them."""
    nodes: tuple[Node, ...]
    outputs: tuple[Value, ...]


class Hooks:
    """The hook specifications."""

    @_hookspec(firstresult=True)
    def tfcompat_backend(self) -> Backend:
        """Describe this backend. Raise, with the cause and the cure, if it cannot run here."""
        raise NotImplementedError

    @_hookspec
    def tfcompat_set_threads(self, count: int) -> None:
        """Use at most `count` threads for one call from now on. 0 leaves the choice to you."""

    @_hookspec(firstresult=True)
    def tfcompat_parse_tensor(
        self, serialized: bytes, element: ElementType, limits: Limits
    ) -> Array | DeviceArray | None:
        """Decode a TensorProto, by the rules in docs/formats.md, to a C-ordered array.

        The result has the dtype `element.numpy`. It may be a view on `serialized`, aligned or
        not. Raise `Rejected` for the first of these that applies:

        - ("malformed",) or ("depth_limit",): `serialized` is not a TensorProto, or nests deeper
          than `limits.proto_depth`.
        - ("dtype", found): the proto's dtype is the number `found`, not `element.enum`.
        - ("shape", dims): the tuple `dims` is longer than `limits.rank`, has a negative entry, or
          is too large for an array: its non-zero entries and the item size multiply to 2**63 or
          more. Only the first 255 dimensions are reported.
        - ("content_size", dims, size): `tensor_content` has `size` bytes, which do not fit.
        - ("bool", index): byte `index` of a bool tensor's content is the first above 1.
        - ("fill_limit", dims, gained): filling would add `gained` bytes, over `limits.fill_bytes`.
        """

    @_hookspec(firstresult=True)
    def tfcompat_serialize_tensor(self, array: Array, element: ElementType) -> bytes | None:
        """Encode `array`, whose dtype is `element.numpy`, as SerializeTensor does.

        That is: the dtype, the shape (even if empty), then the elements in C order, as
        `string_val` for strings and otherwise as `tensor_content`, left out if it has no bytes.
        Raise `Rejected("not_bytes")` if a string element is not `bytes`.
        """

    @_hookspec(firstresult=True)
    def tfcompat_linearize(
        self, array: Array | DeviceArray, minor_to_major: tuple[int, ...]
    ) -> Array | DeviceArray | None:
        """Return a new 1-D uint8 array: the elements of `array`, packed in the given layout.

        `minor_to_major` is a permutation of the axes, fastest-varying first: (1, 0) is
        row-major. Elements keep their bits, and are never objects. `array` is a device array
        only if it is of this backend's `array_type`.
        """

    @_hookspec(firstresult=True)
    def tfcompat_copy(self, array: Array) -> Array | None:
        """Return a writable, aligned, C-ordered copy of `array`, which holds no objects.

        The core calls this for large arrays only.
        """

    @_hookspec(firstresult=True)
    def tfcompat_crc32c(self, data: bytes | bytearray | memoryview | Array, crc: int) -> int | None:
        """Return the unmasked CRC-32C of a C-contiguous buffer's bytes.

        `crc` is the result for the bytes that came before, or 0 if there were none.
        """

    @_hookspec(firstresult=True)
    def tfcompat_split_records(
        self, data: bytes | memoryview, limits: Limits
    ) -> tuple[list[bytes], int] | None:
        """Return the TFRecords at the start of `data`, and the bytes that they take, framed.

        Stop, without raising, before the first record that is incomplete, fails either of its
        checksums or is longer than `limits.record_bytes`. The core finds out which it was.
        """

    @_hookspec(firstresult=True)
    def tfcompat_find_records(self, data: bytes, limits: Limits) -> tuple[Array, int] | None:
        """Like `tfcompat_split_records`, but return the records' bounds, as in `Spans`.

        Datasets call this and `tfcompat_parse_example_spans`, so that records reach the parser
        without a copy. They do not if a backend has the plain form of either but not this one.
        """

    @_hookspec(firstresult=True)
    def tfcompat_cut_spans(self, spans: Spans) -> Array | None:
        """Return the strings as a new 1-D array of `bytes` objects."""

    @_hookspec(firstresult=True)
    def tfcompat_read_records(
        self, descriptor: int, offset: int, size: int, limits: Limits
    ) -> tuple[list[bytes], int] | None:
        """Like `tfcompat_split_records`, for the bytes of an open, regular file from `offset` on.

        Stop too at a failed read, and once the records take `size` bytes; from the second record
        on, you may stop sooner. Allocate nothing for a record that passes the file's end, and do
        not move the file's position. The core calls this for long records, where `os.pread` exists.
        """

    @_hookspec(firstresult=True)
    def tfcompat_frame_records(self, records: list[bytes]) -> bytes | None:
        """Return `records` as a TFRecord file holds them, each with its length and checksums."""

    @_hookspec(firstresult=True)
    def tfcompat_record_appender(
        self, pending: list[bytes], otherwise: Callable[[Any, int], int]
    ) -> Callable[[Any], None] | None:
        """Return a writer's `write(record)`, which is called too often to be the core's own.

        It keeps a number, `room`, at first 0. If `pending` is not empty, and `record` is exactly
        `bytes` and framed would fit in `room`, it takes that size from `room` and appends `record`
        to `pending`. If not, it sets `room` to `otherwise(record, room)`, which may raise.
        """

    @_hookspec(firstresult=True)
    def tfcompat_parse_examples(
        self, records: list[bytes], features: FeatureKeys
    ) -> list[tuple[Array, Array]] | None:
        """Read features from Examples, or from the contexts of SequenceExamples.

        Return (values, counts) for each feature: two new 1-D arrays, of the values of all records
        in order, and of how many each record gave (int64), or `MISSING` or `NO_KIND`. The rules
        are in docs/formats.md. Raise `Rejected` for the first record that has a fault, and within
        it for its outline first, then for each of `features` in turn:

        - ("malformed", record): `records[record]` breaks those rules.
        - ("kind", record, feature, found): it holds `features[feature]` as the kind `found`.
        """

    @_hookspec(firstresult=True)
    def tfcompat_parse_example_spans(
        self, spans: Spans, features: FeatureKeys
    ) -> list[tuple[Array, Array]] | None:
        """Like `tfcompat_parse_examples`, for records that were not cut out of their buffers."""

    @_hookspec(firstresult=True)
    def tfcompat_parse_feature_lists(
        self, records: list[bytes], features: FeatureKeys
    ) -> list[tuple[Array, Array, Array]] | None:
        """Read feature lists from SequenceExamples.

        Return (values, counts, steps) for each. `steps` is how many Features each record's list
        has (int64), or `MISSING`. `counts` has an entry for each such Feature, and is otherwise,
        like `values` and the errors, as for `tfcompat_parse_examples`.
        """

    @_hookspec(firstresult=True)
    def tfcompat_sparse_indices(self, counts: Array) -> Array | None:
        """Return a new int64 matrix with a row (i, j) for each j below `counts[i]`, in order.

        `counts` is an int64 vector. A negative count, like 0, gives no rows.
        """

    @_hookspec(firstresult=True)
    def tfcompat_hash_strings(
        self, strings: list[bytes], method: str, key: tuple[int, int]
    ) -> Array | None:
        """Return a new uint64 vector with the hash of each string.

        `key` is two unsigned 64-bit words. `method` is "farm" for FarmHash's Fingerprint64, which
        ignores them; "sip" for SipHash-2-4; or "murmur" for MurmurHash64A, seeded with the first.
        """

    @_hookspec(firstresult=True)
    def tfcompat_measure_strings(self, strings: Array) -> Array | None:
        """Return a new int64 vector with the length of each `bytes` in a vector of objects."""

    @_hookspec(firstresult=True)
    def tfcompat_pack_numbers(self, values: Any, limits: Limits) -> Array | Literal[False] | None:
        """Return nested lists and tuples of Python numbers as a new int64 or float64 array.

        Return False unless the nest is rectangular, not empty and at most `limits.rank` deep, and
        its leaves are all floats or all ints that fit int64. Subclasses, `bool` among them, count
        as neither numbers nor lists. Return False too if the array would take more than
        `limits.fill_bytes`, since rows may be shared. The core has a slower way for the rest.
        """

    @_hookspec(firstresult=True)
    def tfcompat_philox(self, streams: Array, count: int) -> Array | None:
        """Return a new uint32 matrix: for each stream, `count` blocks of Philox 4x32-10's words.

        `streams` is a uint64 matrix with the rows (low, high, key). The counter of a stream's
        block i is `low + (high << 64) + i`, modulo 2**128. Counter and key are split into 32-bit
        words from the least significant one up.
        """

    @_hookspec(firstresult=True)
    def tfcompat_permute(self, words: Array) -> Array | None:
        """Return the numbers below `n = len(words) + 1` as a new int64 vector, shuffled.

        `words` is a uint32 vector. For each i in turn, the number at i changes places with that at
        `i + words[i] % (n - i)`.
        """

    @_hookspec(firstresult=True)
    def tfcompat_takes_node(self, node: Node) -> bool | None:
        """Say whether you can compute `node`, with its attrs, dtypes and functions as they are.

        The core joins such nodes into regions, and runs the others itself. It never offers
        strings, resources or ops with state.
        """

    @_hookspec(firstresult=True)
    def tfcompat_compile_region(
        self, region: Region
    ) -> Callable[..., Sequence[Array | DeviceArray] | None] | None:
        """Return a function from an array for each of the region's inputs to its outputs.

        You have taken each of its nodes, and no TensorList is among its inputs or outputs. The
        function may be called from several threads at once. Nothing may write to its results
        later. It returns None for arrays that it cannot handle, and for those that TensorFlow
        refuses: the core then runs the nodes itself, and words the error.
        """

    @_hookspec(firstresult=True)
    def tfcompat_interpolate(self, images: Array, rows: Array, columns: Array) -> Array | None:
        """Sample images bilinearly at every pair of a row and a column, into a new float32 array.

        `images` is uint8 or float32, with the axes (batch, height, width, channels) and at least
        one pixel each. `rows` and `columns` are float32 vectors of finite, fractional indices. One
        lies between the pixels at its floor and its ceiling, both clamped to the image, and gives
        `first + (second - first) * (index - floor)`: along the width first, in float32.
        """

    @_hookspec(firstresult=True)
    def tfcompat_resample(
        self, images: Array, rows: Array, row_weights: Array, columns: Array, column_weights: Array
    ) -> Array | None:
        """Sum weighted rows of images, and then weighted columns, into a new float32 array.

        `images` is as for `tfcompat_interpolate`. Output row i is the sum over k, in order and in
        float32, of `row_weights[i, k]` times the input row `rows[i, k]`, clamped to the image. A
        weight of 0 adds nothing, even of NaN. The indices are int64 and the weights float32, in
        matrices of at least one column. Columns are made likewise.
        """

    @_hookspec(firstresult=True)
    def tfcompat_adjust_hue(self, pixels: Array, deltas: Array) -> Array | None:
        """Turn the hues of `pixels[i]` by `deltas[i]` whole circles, into a new array.

        Both are float32, and `pixels` has the axes (images, pixels, 3), in RGB. A pixel keeps its
        least and its greatest value. What is not finite gives some value, and no error.
        """

    @_hookspec(firstresult=True)
    def tfcompat_adjust_saturation(self, pixels: Array, factors: Array) -> Array | None:
        """Like `tfcompat_adjust_hue`, but multiply HSV's saturation, and clamp it to [0, 1]."""

    @_hookspec(firstresult=True)
    def tfcompat_unfilter_png(self, lines: Array, pixel_bytes: int) -> Array | None:
        """Undo PNG's filters, into a new uint8 array whose last axis lacks the first byte.

        `lines` is uint8, with the axes (images, rows, bytes). A row is its filter's number, 0 to
        4, and then whole pixels of `pixel_bytes`, 1 to 8.
        """
