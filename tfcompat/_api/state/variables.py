"""Variable: a tensor that can be assigned. It holds state for export, and is never trained."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from tfcompat import _protos
from tfcompat._api.state.variable_parts import Parts
from tfcompat._graph import context
from tfcompat._graph.apply import apply, build, perform
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.graph import Graph, GraphKeys, get_default_graph
from tfcompat._graph.operation import Operation
from tfcompat._graph.registry import Cell
from tfcompat._graph.scopes import control_dependencies, name_scope_v1
from tfcompat._graph.tracing import capture, home_graph, init_scope
from tfcompat._values import arrays, dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import OPERATORS, EagerTensor, Reference, Tensor


def refuse_options(**options: Any) -> None:
    """Raise for any option that was set: these serve training or distribution."""
    given = [name for name, value in options.items() if value not in (None, 0)]
    if given:
        raise NotImplementedError(f"tfcompat's variables do not support {', '.join(given)}.")


class Variable(Parts):
    """A named tensor that can be assigned. In a graph its value lives in each session."""

    _is_resource = True
    _collections: Iterable[str] = (GraphKeys.GLOBAL_VARIABLES,)

    def __init__(
        self,
        initial_value: Any = None,
        trainable: bool | None = None,
        validate_shape: bool = True,
        caching_device: None = None,
        name: str | None = None,
        variable_def: Any = None,
        dtype: Any = None,
        import_scope: str | None = None,
        constraint: None = None,
        synchronization: int = 0,
        aggregation: int = 0,
        shape: Any = None,
        experimental_enable_variable_lifting: bool = True,
    ) -> None:
        refuse_options(
            caching_device=caching_device,
            constraint=constraint,
            synchronization=synchronization,
            aggregation=aggregation,
            experimental_enable_variable_lifting=not experimental_enable_variable_lifting,
        )
        if variable_def is not None:
            if initial_value is not None:
                raise ValueError("variable_def and initial_value are mutually exclusive.")
            self._restore(variable_def, f"{import_scope}/" if import_scope else "")
            return
        if initial_value is None:
            raise ValueError("The `initial_value` of a variable must be specified.")
        self._trainable = trainable is None or trainable
        self._slice: Any = None
        outside: Any = control_dependencies(None)
        if state.graph is not None and state.graph.building_function:
            from tfcompat._api.state import lifting

            initial_value, outside = lifting.first_value(initial_value, dtype), init_scope()
        with outside, name_scope_v1(name, "Variable") as scope:
            if shape is None and not validate_shape:
                shape = TensorShape(None)
            self._create(initial_value, dtype, shape, scope)

    def _create(self, initial_value: Any, dtype: Any, shape: Any, scope: str) -> None:
        with name_scope_v1("Initializer" if self._is_resource else scope):
            value = initial_value() if callable(initial_value) else initial_value
            if isinstance(value, Variable) and state.graph is not None:
                value = value.initial_value
            value = convert_to_tensor(value, dtype, name="initial_value")
        self._dtype = value.dtype.base_dtype
        self._shape = value.shape if shape is None else TensorShape(shape)
        self._shape.assert_is_compatible_with(value.shape)
        self._name = f"{scope[:-1]}:0"
        self._initial_value: Tensor | None = None
        self._initializer: Operation | None = None
        self._snapshot: Tensor | None = None
        graph = state.graph
        if graph is None:
            assert isinstance(value, EagerTensor)
            cell = Cell(scope[:-1], value._array)
            self._handle: Tensor = EagerTensor(arrays.box(cell), dtypes.resource)
            return
        self._initial_value = value
        attrs: dict[str, Any] = {"dtype": self._dtype, "shape": self._shape, "name": scope}
        if self._is_resource:
            self._handle = apply("VarHandleOp", shared_name=scope[:-1], debug_name=scope, **attrs)
            with name_scope_v1("IsInitialized"):
                apply("VarIsInitializedOp", self._handle)
            self._initializer = build("AssignVariableOp", self._handle, value, name="Assign")
            with name_scope_v1("Read"):
                self._snapshot = self._read()
        else:
            self._handle = apply("VariableV2", **attrs)
            self._initializer = build(
                "Assign", self._handle, value, validate_shape=bool(self._shape)
            )
            self._snapshot = apply("Identity", self._handle, name="read")
        trainable = [GraphKeys.TRAINABLE_VARIABLES] * self._trainable
        graph.add_to_collections([*self._collections, *trainable], self)

    def _restore(self, proto: _protos.VariableDef, prefix: str) -> None:
        graph = get_default_graph()

        def find(name: str) -> Any:
            return graph.as_graph_element(prefix + name) if name else None

        self._handle, self._snapshot = find(proto.variable_name), find(proto.snapshot_name)
        self._initializer = find(proto.initializer_name)
        self._initial_value = find(proto.initial_value_name)
        self._is_resource, self._trainable = proto.is_resource, proto.trainable
        self._slice = proto.save_slice_info_def if proto.HasField("save_slice_info_def") else None
        self._name = self._handle.name
        self._dtype, self._shape = self._handle.op._attrs["dtype"], self._handle.op._attrs["shape"]

    @staticmethod
    def from_proto(variable_def: Any, import_scope: str | None = None) -> Variable:
        """Return the variable that `variable_def` describes in the default graph."""
        return Variable(variable_def=variable_def, import_scope=import_scope)

    def to_proto(self, export_scope: str | None = None) -> _protos.VariableDef | None:
        """Describe a graph's variable, without the prefix `export_scope`; None if outside it."""
        prefix = f"{export_scope}/" if export_scope else ""
        if isinstance(self._handle, EagerTensor):
            raise RuntimeError("An eager variable has no VariableDef.")
        if not self._name.startswith(prefix):
            return None

        def name(element: Any) -> str:
            return "" if element is None else str(element.name).removeprefix(prefix)

        return _protos.VariableDef(
            variable_name=name(self._handle),
            initial_value_name=name(self._initial_value),
            initializer_name=name(self._initializer),
            snapshot_name=name(self._snapshot),
            save_slice_info_def=self._slice,
            is_resource=self._is_resource,
            trainable=self._trainable,
        )

    @property
    def name(self) -> str:
        return self._name

    @property
    def dtype(self) -> DType:
        return self._dtype if self._is_resource else self._dtype._as_ref

    @property
    def shape(self) -> TensorShape:
        return self._shape

    def get_shape(self) -> TensorShape:
        return self._shape

    @property
    def trainable(self) -> bool:
        return self._trainable

    @property
    def initializer(self) -> Operation | None:
        return self._initializer

    @property
    def initial_value(self) -> Tensor:
        if self._initial_value is None:
            raise RuntimeError("This variable does not keep its initial value.")
        return self._initial_value

    @property
    def handle(self) -> Tensor:
        """The resource or reference that ops take. A graph captures an eager variable's."""
        if state.graph is not None and state.graph.building_function:
            getattr(home_graph(), "_variables", {})[id(self)] = self
        return capture(self._handle, "VarHandleOp", dtype=self._dtype, shape=self._shape)

    @property
    def op(self) -> Any:
        return self._handle.op

    @property
    def graph(self) -> Graph:
        graph: Graph = self._handle.graph
        return graph

    @property
    def device(self) -> str:
        device: str = self._handle.device  # type: ignore[attr-defined]
        return device

    def _as_graph_element(self) -> Tensor | None:
        return self._snapshot if self._is_resource else self._handle

    def _read(self) -> Tensor:
        if not self._is_resource:
            return self._handle
        return apply("ReadVariableOp", self.handle, dtype=self._dtype)

    def value(self) -> Tensor:
        return self._read() if self._is_resource or self._snapshot is None else self._snapshot

    def read_value(self) -> Tensor:
        return apply("Identity", self._read())

    def numpy(self) -> Any:
        if state.graph is not None:
            raise NotImplementedError("numpy() is only available when eager execution is enabled.")
        return self._read().numpy()

    def eval(self, session: Any = None) -> Any:
        return context.session_for(self.graph, session).run(self)

    def load(self, value: Any, session: Any = None) -> None:
        """Set the value in a session, without adding ops to the graph."""
        assert self._initializer is not None
        feed = {self._initializer.inputs[1]: value}
        context.session_for(self.graph, session).run(self._initializer, feed)

    def _update(
        self, op_type: str, value: Any, use_locking: bool, name: str | None, read_value: bool
    ) -> Any:
        value = convert_to_tensor(value, self._dtype)
        if op_type == "Assign" and not self._shape.is_compatible_with(value.shape):
            raise ValueError(
                f"Cannot assign a value of shape {value.shape} to the variable {self._name!r} of "
                f"shape {self._shape}."
            )
        locking: Any = {} if self._is_resource else {"use_locking": bool(use_locking)}
        ops = op_type, f"{op_type}VariableOp"
        return self._change(*ops, value, read_value=read_value, name=name, **locking)

    def _change(
        self, ref_op: str, resource_op: str, *inputs: Any, read_value: bool = True, **attrs: Any
    ) -> Any:
        """Apply the op for this kind of variable. Returns what stands for its new value."""
        if not self._is_resource:
            op = build(ref_op, self._handle, *inputs, **attrs)
            return op.outputs[0] if read_value else op
        update = perform(resource_op, self.handle, *inputs, **attrs)
        if not read_value:
            return update
        if update is None or update.graph.ordered:
            return self
        with control_dependencies([update]):
            return self._read()

    def assign(
        self,
        value: Any,
        use_locking: bool = False,
        name: str | None = None,
        read_value: bool = True,
    ) -> Any:
        return self._update("Assign", value, use_locking, name, read_value)

    def assign_add(
        self,
        delta: Any,
        use_locking: bool = False,
        name: str | None = None,
        read_value: bool = True,
    ) -> Any:
        return self._update("AssignAdd", delta, use_locking, name, read_value)

    def assign_sub(
        self,
        delta: Any,
        use_locking: bool = False,
        name: str | None = None,
        read_value: bool = True,
    ) -> Any:
        return self._update("AssignSub", delta, use_locking, name, read_value)

    def is_initialized(self, name: str | None = None) -> Tensor:
        op_type = "VarIsInitializedOp" if self._is_resource else "IsVariableInitialized"
        return apply(op_type, self.handle, name=name)

    def count_up_to(self, limit: int) -> Tensor:
        if not self._is_resource:
            return apply("CountUpTo", self._handle, limit=limit)
        return apply("ResourceCountUpTo", self.handle, limit=limit, T=self._dtype)

    def ref(self) -> Reference:
        return Reference(self)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self._read().__array__(dtype, copy)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._read())

    def __bool__(self) -> bool:
        return bool(self._read())

    def __int__(self) -> int:
        return int(self.numpy())

    def __index__(self) -> int:
        return self._read().__index__()

    def __complex__(self) -> complex:
        return complex(self.numpy())

    def __float__(self) -> float:
        return float(self.numpy())

    def __eq__(self, other: object) -> Any:
        return (
            OPERATORS["eq"](self, other) if isinstance(self._handle, EagerTensor) else self is other
        )

    def __ne__(self, other: object) -> Any:
        return (
            OPERATORS["ne"](self, other)
            if isinstance(self._handle, EagerTensor)
            else self is not other
        )

    def __hash__(self) -> int:
        if isinstance(self._handle, EagerTensor):
            raise TypeError("Variable is unhashable. Instead, use variable.ref() as the key.")
        return id(self)

    def __repr__(self) -> str:
        text = f"<tf.Variable {self._name!r} shape={self._shape} dtype={self.dtype.name}"
        if isinstance(self._handle, EagerTensor):
            value = EagerTensor(self._handle._array.item().read(), self._dtype)
            text += f", numpy={value._text(repr if value.ndim else str)}"
        return text + ">"


class VariableV1(Variable):
    """TensorFlow 1's constructor, which can also make a reference variable."""

    def __init__(
        self,
        initial_value: Any = None,
        trainable: bool | None = None,
        collections: Iterable[str] | None = None,
        validate_shape: bool = True,
        caching_device: None = None,
        name: str | None = None,
        variable_def: Any = None,
        dtype: Any = None,
        expected_shape: None = None,
        import_scope: str | None = None,
        constraint: None = None,
        use_resource: bool | None = None,
        synchronization: int = 0,
        aggregation: int = 0,
        shape: Any = None,
    ) -> None:
        refuse_options(expected_shape=expected_shape)
        if collections is not None:
            self._collections = list(collections)
        if state.graph is not None:
            self._is_resource = _Defaults.resource if use_resource is None else use_resource
        super().__init__(
            *(initial_value, trainable, validate_shape, caching_device, name, variable_def),
            *(dtype, import_scope, constraint, synchronization, aggregation, shape),
        )


class _Defaults:
    resource = True


def disable_resource_variables() -> None:
    """Make `tf.compat.v1.Variable` create reference variables, as TensorFlow 1 does."""
    _Defaults.resource = False


def enable_resource_variables() -> None:
    """Make `tf.compat.v1.Variable` create resource variables. This is the default."""
    _Defaults.resource = True
