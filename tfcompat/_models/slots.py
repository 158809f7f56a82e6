"""Which variable of a graph each key of a checkpoint belongs to, and moving values between them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from tfcompat import errors
from tfcompat._api.state.variables import Variable
from tfcompat._graph import executor, library, lowering
from tfcompat._graph.function import CALLS, Function, needed
from tfcompat._graph.inference import static_value
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._graph.registry import Cell
from tfcompat._graph.session import Session
from tfcompat._models.bundle import Checkpoint
from tfcompat._models.bundle_writer import Piece
from tfcompat._models.checkpoints import read_tensor
from tfcompat._models.nodes import VARIABLE_OPS
from tfcompat._models.slices import Slice
from tfcompat._values import arrays, dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import EagerTensor, Tensor
from tfcompat.plugin import Array


class Slot(NamedTuple):
    """A variable, and its place in a checkpoint."""

    key: str
    where: Slice | None
    handle: Tensor
    dtype: DType
    shape: TensorShape
    converts: bool = False
    """Whether the stored tensor is cast or reshaped on its way in."""


class TableSlot(NamedTuple):
    """A graph's mutable table, and what its two keys in a checkpoint start with."""

    stem: str
    handle: Tensor

    @property
    def keys(self) -> tuple[str, str]:
        return f"{self.stem}-keys", f"{self.stem}-values"

    @property
    def dtypes(self) -> tuple[DType, DType]:
        return self.handle.op._attrs["key_dtype"], self.handle.op._attrs["value_dtype"]

    def table(self, session: Session | None) -> Any:
        """Running its node creates it."""
        cell = cell_of(session, self.handle)
        if cell.value is None and session is not None:
            outputs: list[Any] = [self.handle] if self.handle.dtype is dtypes.resource else []
            function = Function(session.graph, "table", [], outputs, [self.handle.op])
            program = lowering.lower(function, store=session._store)
            for handle in executor.Plan(program, session._cells).run():
                cell = handle.item()
        return cell.value


def slot_of(variable: Variable | Tensor, key: str | None = None) -> Slot:
    """The slot of a variable, or of its node's output. By default the key is its name."""
    if isinstance(variable, SymbolicTensor) and variable.op.type in VARIABLE_OPS:
        attrs = variable.op._attrs
        return Slot(key or variable.op.name, None, variable, attrs["dtype"], attrs["shape"])
    if not isinstance(variable, Variable):
        raise TypeError(f"A Saver saves variables, not {variable!r}.")
    name, where = variable.name.removesuffix(":0"), None
    if info := variable._slice:
        extents = tuple(zip(info.var_offset, info.var_shape, strict=True))
        name, where = info.full_name, Slice(tuple(info.full_shape), extents)
    return Slot(key or name, where, variable._handle, variable.dtype.base_dtype, variable.shape)


def _source(tensor: SymbolicTensor, outer: Mapping[int, SymbolicTensor]) -> SymbolicTensor:
    """A tensor without its Identities, and in the calling graph if it is a function's argument."""
    while tensor.op.type == "Identity":
        tensor = tensor.op.inputs[0]
    return outer.get(id(tensor), tensor)


class Restored(NamedTuple):
    """What a graph's restore op does."""

    slots: list[Slot]
    tables: list[TableSlot]
    other_keys: list[str]
    """Keys that go to something else, such as an iterator."""


def trace_restore(restore: Operation) -> Restored:
    """Follow each output of a RestoreV2 to the variable that it is assigned to."""
    found: list[Slot] = []
    tables: list[TableSlot] = []
    keys: dict[int, tuple[str, Slice | None]] = {}
    used: set[int] = set()
    called: set[str] = set()
    pending: list[tuple[list[Operation], dict[int, SymbolicTensor]]] = [(needed([], [restore]), {})]
    for ops, outer in pending:  # It grows with each call, and keeps the tensors' ids in use.
        for op in ops:
            if op.type == "RestoreV2":
                names, specs = (static_value(_source(each, outer)) for each in op.inputs[1:])
                if names is None or specs is None:
                    message = "The saver computes its tensors' names, which must be constants."
                    raise errors.UnimplementedError(None, op, message)
                for tensor, name, spec in zip(op.outputs, names.flat, specs.flat, strict=True):
                    key = name.decode(errors="surrogateescape")
                    keys[id(tensor)] = key, Slice.from_text(spec.decode())
            elif op.type in CALLS and op._attrs["f"].name not in called:
                called.add(op._attrs["f"].name)
                body = library.resolve(op, op._attrs["f"])
                given = zip(body.inputs, op.inputs, strict=True)
                passed = {id(argument): _source(value, outer) for argument, value in given}
                pending.append((body.graph.get_operations(), passed))
            elif op.type in ("Assign", "AssignVariableOp"):
                handle, value = (_source(each, outer) for each in op.inputs)
                converts = False
                while value.op.type in ("Cast", "Reshape"):
                    value, converts = _source(value.op.inputs[0], outer), True
                if id(value) in keys and handle.op.type in VARIABLE_OPS:
                    key, where = keys[id(value)]
                    found.append(slot_of(handle, key)._replace(where=where, converts=converts))
                    used.add(id(value))
            elif op.type in ("LookupTableImport", "LookupTableImportV2"):
                handle, *entries = (_source(each, outer) for each in op.inputs)
                stored = [keys.get(id(each), ("", None))[0] for each in entries]
                table = TableSlot(stored[0].removesuffix("-keys"), handle)
                if list(table.keys) == stored and "key_dtype" in handle.op._attrs:
                    tables.append(table)
                    used.update(map(id, entries))
    others = [key for tensor, (key, _) in keys.items() if tensor not in used]
    return Restored(
        found, tables, [key for key in others if not key.startswith("_CHECKPOINTABLE_")]
    )


def cell_of(session: Session | None, handle: Tensor) -> Cell:
    """Where a variable's value is kept."""
    if isinstance(handle, EagerTensor):
        cell: Cell = handle._array.item()
        return cell
    if not isinstance(session, Session):
        raise TypeError(f"`sess` must be a Session, not {session!r}.")
    if session._closed:
        raise RuntimeError("Attempted to use a closed Session.")
    op = session.graph.as_graph_element(handle).op
    return lowering.cell_of(session._store, op)


def snapshot(session: Session | None, slots: Iterable[Slot]) -> list[Piece]:
    """The variables' values now. An assignment replaces a value, so these need no copy."""
    return [Piece(s.key, cell_of(session, s.handle).read(), s.dtype, s.where) for s in slots]


def stored_values(checkpoint: Checkpoint, slots: Iterable[Slot]) -> Iterator[Array]:
    """Each slot's value, checked against its variable."""
    key = None
    for slot in slots:
        if slot.key != key:  # The slices of one tensor are listed together.
            key, whole = slot.key, read_tensor(checkpoint, slot.key)
        dtype, array = checkpoint._entries[slot.key].dtype, whole
        if slot.where and slot.where.full_shape == whole.shape and slot.where.fits():
            array = slot.where.of(whole).copy()
        if slot.converts and slot.shape.num_elements() == array.size:
            array, dtype = arrays.cast(array, slot.dtype).reshape(slot.shape.as_list()), slot.dtype
        if dtype is not slot.dtype or not slot.shape.is_compatible_with(array.shape):
            raise errors.InvalidArgumentError(
                None,
                None,
                f"Cannot restore {slot.key!r}: the checkpoint holds {dtype.name} of shape "
                f"{array.shape}, and the variable is {slot.dtype.name} of shape {slot.shape}.",
            )
        yield array


def restore(session: Session | None, slots: list[Slot], checkpoint: Checkpoint) -> None:
    """Assign every variable, or else none."""
    cells = [cell_of(session, slot.handle) for slot in slots]
    for cell, value in zip(cells, list(stored_values(checkpoint, slots)), strict=True):
        cell.value = value


def snapshot_tables(session: Session | None, tables: Iterable[TableSlot]) -> Iterator[Piece]:
    for each in tables:
        yield from map(Piece, each.keys, each.table(session).export(), each.dtypes)


def restore_tables(session: Session | None, tables: list[TableSlot], stored: Checkpoint) -> None:
    for each in tables:
        entries = [read_tensor(stored, key) for key in each.keys]
        try:
            each.table(session).restore(*entries)
        except ValueError as error:
            message = f"Cannot restore the table {each.stem!r}: {error}"
            raise errors.InvalidArgumentError(None, None, message) from None
