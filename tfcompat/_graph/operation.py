"""The nodes and edges of a graph: Operation and SymbolicTensor."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tfcompat import _protos, errors
from tfcompat._graph import attrs as attr_values
from tfcompat._graph import context
from tfcompat._graph.registry import Cell
from tfcompat._graph.signatures import Signature
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import UNKNOWN, TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


class SymbolicTensor(Tensor):
    """An output of an Operation. It has a value only while its graph runs."""

    __slots__ = ("_folded", "_index", "_op", "_shape")

    def __init__(self, op: Operation, index: int, dtype: DType) -> None:
        self._op, self._index, self._dtype = op, index, dtype
        self._shape = UNKNOWN
        self._folded: Array | None = None  # See `inference.partial_value`.

    @property
    def op(self) -> Operation:
        return self._op

    @property
    def graph(self) -> context.Graph:
        return self._op.graph

    @property
    def name(self) -> str:
        return f"{self._op.name}:{self._index}"

    @property
    def value_index(self) -> int:
        return self._index

    @property
    def device(self) -> str:
        return self._op.device

    @property
    def shape(self) -> TensorShape:
        return self._shape

    def set_shape(self, shape: Any) -> None:
        super().set_shape(shape)
        self._shape = self._shape.merge_with(shape)

    def consumers(self) -> list[Operation]:
        return list(self.graph._readers().get(id(self), ()))

    def eval(self, feed_dict: Any = None, session: Any = None) -> Any:
        return context.session_for(self.graph, session).run(self, feed_dict)

    def _no_value(self, action: str) -> errors.OperatorNotAllowedInGraphError:
        return errors.OperatorNotAllowedInGraphError(
            f"{action} is not allowed: {self.name} is a symbolic tensor, and has no value until "
            "its graph runs."
        )

    def _no_numpy(self) -> Any:
        raise AttributeError(
            f"{self.name} is a symbolic tensor and has no attribute 'numpy'. Return it from "
            "the function, pass it to tf.py_function, or get its value from Session.run."
        )

    numpy = property(_no_numpy)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        raise NotImplementedError(f"Cannot convert the symbolic tensor {self.name} to an array.")

    def __bool__(self) -> bool:
        raise errors.OperatorNotAllowedInGraphError(
            f"Using a symbolic tensor as a Python bool is not allowed: {self.name} has no value "
            "until its graph runs. Use tf.cond or tf.while_loop. In a tf.function or a dataset's "
            "function, AutoGraph converts `if`, `while`, `and`, `or` and `not` itself, unless it "
            "is turned off, or the function is a generator or has no source file to read."
        )

    def __index__(self) -> int:
        raise self._no_value("Using a tensor as a Python number")

    def __len__(self) -> int:
        raise self._no_value("Calling len()")

    def __iter__(self) -> Iterator[Tensor]:
        raise self._no_value("Iterating or unpacking without tf.unstack")

    # In a TensorFlow 1 graph tensors are the keys of `feed_dict`, so they compare by identity.
    def __eq__(self, other: object) -> Any:
        return super().__eq__(other) if self.graph.building_function else self is other

    def __ne__(self, other: object) -> Any:
        return super().__ne__(other) if self.graph.building_function else self is not other

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        return f"<tf.Tensor {self.name!r} shape={self._shape} dtype={self._dtype.name}>"

    def __str__(self) -> str:
        shape = f", shape={self._shape}" if self._shape else ""
        device = f", device={self.device}" if self.device else ""
        return f'Tensor("{self.name}"{shape}, dtype={self._dtype.name}{device})'


class Operation:
    """A node of a graph."""

    _held: Cell | None = None
    """What it holds that a GraphDef cannot: an eager resource, or a Python function."""
    _home: Any = None
    """The `confinement.Home` of a model's op."""
    _where = ""
    """The line of the user's traced function that made it."""

    def __init__(
        self,
        graph: context.Graph,
        name: str,
        signature: Signature,
        inputs: Sequence[SymbolicTensor],
        attrs: Mapping[str, Any],
        source: _protos.NodeDef | None = None,
    ) -> None:
        self.graph = graph
        self.name = name
        self.device = ""
        self.control_inputs: list[Operation] = []
        self._signature = signature
        self._inputs = list(inputs)
        self._attrs = attrs
        self._source = source  # An imported node, kept so that nothing in it is lost.
        dtypes = [dtype for argument in signature.outputs for dtype in argument.dtypes(attrs)]
        self.outputs = [SymbolicTensor(self, index, dtype) for index, dtype in enumerate(dtypes)]

    @property
    def type(self) -> str:
        return self._signature.name

    @property
    def inputs(self) -> tuple[SymbolicTensor, ...]:
        return tuple(self._inputs)

    def values(self) -> tuple[SymbolicTensor, ...]:
        return tuple(self.outputs)

    def _callees(self) -> Iterator[Any]:
        """What its function attrs hold."""
        for key, spec in self._signature.attrs.items():
            if spec.type == "func":
                yield self._attrs[key]
            elif spec.type == "list(func)":
                yield from self._attrs[key]

    @property
    def node_def(self) -> _protos.NodeDef:
        node = _protos.NodeDef()
        self._write(node)
        return node

    def _write(self, node: _protos.NodeDef) -> None:
        if self._source is not None:
            node.CopyFrom(self._source)
        node.name, node.op, node.device = self.name, self.type, self.device
        node.input[:] = [t.name.removesuffix(":0") for t in self._inputs] + [
            f"^{op.name}" for op in self.control_inputs
        ]
        for key, spec in self._signature.attrs.items():
            if key not in node.attr:
                attr_values.write(node.attr[key], spec.type, self._attrs[key])

    def get_attr(self, name: str) -> Any:
        if self._source is not None and name in self._source.attr:
            return attr_values.read(self._source.attr[name], raw_shapes=True)
        if name not in self._signature.attrs:
            raise ValueError(f"Operation {self.name!r} has no attr named {name!r}.")
        proto = _protos.AttrValue()
        attr_values.write(proto, self._signature.attrs[name].type, self._attrs[name])
        return attr_values.read(proto, raw_shapes=True)

    def run(self, feed_dict: Any = None, session: Any = None) -> None:
        context.session_for(self.graph, session).run(self, feed_dict)

    def __repr__(self) -> str:
        return f"<tf.Operation {self.name!r} type={self.type}>"

    def __str__(self) -> str:
        return str(self.node_def)
