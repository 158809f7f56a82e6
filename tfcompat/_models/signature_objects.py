"""The second list of signatures in a TensorFlow 2 model, which is in its object graph.

Serving reads SignatureDefs. TensorFlow's `saved_model.load` reads the children of the object
"signatures" instead, each of which names a function. An edit has to change both.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection, Mapping
from typing import Any

from tfcompat import _protos
from tfcompat._graph.function import CALLS
from tfcompat._models.nodes import node_name


def _write_specs(value: _protos.StructuredValue, infos: Mapping[str, _protos.TensorInfo]) -> None:
    value.dict_value.SetInParent()
    for key, info in infos.items():
        spec = value.dict_value.fields[key].tensor_spec_value
        spec.name, spec.dtype = key, info.dtype
        spec.shape.CopyFrom(info.tensor_shape)


class SignatureObjects:
    def __init__(self, meta_graph: _protos.MetaGraphDef) -> None:
        self._meta_graph, self._objects = meta_graph, meta_graph.object_graph_def
        self._nodes = {node.name: node for node in meta_graph.graph_def.node}
        roots = self._objects.nodes[:1]
        found = [c.node_id for root in roots for c in root.children if c.local_name == "signatures"]
        if not found or not 0 <= found[0] < len(self._objects.nodes):
            raise ValueError("The model's object graph has no list of signatures.")
        self._list = self._objects.nodes[found[0]]

    def edit(
        self, add: Mapping[str, Any], rename: Mapping[str, str], drop: Collection[str]
    ) -> None:
        """Call it before the SignatureDefs change. A dropped signature's function stays."""
        before = {child.local_name: child.node_id for child in self._list.children}
        after = {rename.get(key, key): node for key, node in before.items() if key not in drop}
        for key, signature in add.items():
            stored = self._meta_graph.signature_def.items()
            same = (
                before[name]
                for name, each in stored
                if name in before
                and (dict(each.inputs), dict(each.outputs))
                == (dict(signature.inputs), dict(signature.outputs))
            )
            after[key] = next(same, None) or self._add_function(key, signature)
        del self._list.children[:]
        for key, node in after.items():
            self._list.children.add(local_name=key, node_id=node)

    def _add_function(self, key: str, signature: _protos.SignatureDef) -> int:
        """Add a function that calls those of existing signatures, and return its object's id."""
        library = self._meta_graph.graph_def.library
        taken = {each.signature.name for each in library.function}
        names = (f"__inference_added_signature_{n}" for n in itertools.count(1))
        name = next(each for each in names if each not in taken)
        function, captures = self._wrapper(key, signature)
        function.signature.name = name
        library.function.append(function)
        concrete = self._objects.concrete_functions[name]
        concrete.bound_inputs.extend(captures)
        arguments = concrete.canonicalized_input_signature.tuple_value.values
        arguments.add().tuple_value.SetInParent()
        _write_specs(arguments.add(), signature.inputs)
        _write_specs(concrete.output_signature, signature.outputs)
        bare = self._objects.nodes.add().bare_concrete_function
        bare.concrete_function_name = name
        bare.argument_keywords.extend(sorted(signature.inputs))
        bare.allowed_positional_arguments = int(len(signature.inputs) == 1)
        return len(self._objects.nodes) - 1

    def _wrapper(self, key: str, signature: Any) -> tuple[_protos.FunctionDef, list[int]]:
        """The function, and the objects whose handles it takes after the signature's inputs."""
        if not all(i.name for i in (*signature.inputs.values(), *signature.outputs.values())):
            raise NotImplementedError(
                f"The new signature {key!r} of a TensorFlow 2 model must equal an existing one, or "
                "have only dense tensors."
            )
        function = _protos.FunctionDef()
        function.signature.is_stateful = True
        arguments: dict[str, str] = {}
        captures: list[int] = []

        def add_argument(dtype: Any) -> str:
            inputs = function.signature.input_arg
            return inputs.add(name=f"argument_{len(inputs)}", type=dtype).name

        for index, (name, info) in enumerate(sorted(signature.inputs.items())):
            arguments[node_name(info.name)] = add_argument(info.dtype)
            function.arg_attr[index].attr["_user_specified_name"].s = name.encode()
            function.arg_attr[index].attr["_output_shapes"].list.shape.append(info.tensor_shape)
        calls: dict[str, str] = {}
        for source in sorted({node_name(info.name) for info in signature.outputs.values()}):
            node = self._nodes[source]
            called = node.attr["f"].func.name if node.op in CALLS else ""
            if called not in self._objects.concrete_functions:
                raise ValueError(
                    f"In a TensorFlow 2 model, the outputs of the new signature {key!r} must be "
                    f"outputs of existing signatures, and those of {source!r} are not."
                )
            bound = self._objects.concrete_functions[called].bound_inputs
            given = [node_name(each) for each in node.input if not each.startswith("^")]
            own = given[: len(given) - len(bound)]
            if missing := [f"{each}:0" for each in own if each not in arguments]:
                raise ValueError(f"The signature {key!r} lacks the inputs {missing}.")
            call = function.node_def.add()
            call.CopyFrom(node)
            call.name = calls[source] = f"call_{len(calls)}"
            call.input[:] = [arguments[each] for each in own]
            call.input.extend(map(add_argument, node.attr["Tin"].list.type[len(own) :]))
            captures += bound
            function.signature.control_output.append(call.name)
            function.control_ret[call.name] = call.name
        for number, (_, info) in enumerate(sorted(signature.outputs.items())):
            source, _, index_text = info.name.partition(":")
            name = f"result_{number}"
            function.signature.output_arg.add(name=name, type=info.dtype)
            result = function.node_def.add(name=f"Identity_{number}", op="Identity")
            result.input.append(f"{calls[source]}:output:{index_text}")
            result.attr["T"].type = info.dtype
            result.attr["_output_shapes"].list.shape.append(info.tensor_shape)
            function.ret[name] = f"{result.name}:output:0"
        return function, captures
