"""Damages graphs, then imports and runs them under caps on memory and time.

    python tests/fuzz/graphs.py [--count 2000] [--start 0]

The graphs are those of the conformance cases and of random functions with control flow. Each run
must give a result, a ValueError on import, or an OpError. It prints whatever else happens.
"""

import argparse
import contextlib
import random
import resource
import signal
import traceback
import warnings

from tfcompat_conformance import op_cases, op_runs, programs
from tfcompat_conformance.op_results import failed

import tfcompat as tf

NUMBERS = [-(2**31), -2, -1, 0, 1, 3, 1000, 10**6, 2**31 - 1]
TYPES = [tf.bool, tf.complex64, tf.float32, tf.int32, tf.int64, tf.resource, tf.string, tf.variant]
SECONDS = 10


def from_case(case):
    graph, result, feeds = op_runs.build(tf, case, "unknown_sizes")
    leaves = tf.nest.flatten(result, expand_composites=True)
    return graph.as_graph_def(), [x.name for x in leaves if tf.is_symbolic_tensor(x)], feeds


def from_program(seed):
    with tf.Graph().as_default() as graph:
        function = tf.function(programs.load(tf, programs.source(seed)))
        outputs = function(tf.compat.v1.placeholder(tf.int32, [], "x"))
    return graph.as_graph_def(), [each.name for each in outputs], {"x:0": 7}


def change_attr(rng, attr, functions):
    kind = attr.WhichOneof("value")
    if kind == "tensor":
        shape, dtype = [dim.size for dim in attr.tensor.tensor_shape.dim], attr.tensor.dtype
        if (
            dtype in (tf.int32._enum, tf.int64._enum)
            and all(0 <= n < 99 for n in shape)
            and rng.random() < 0.7
        ):
            array = tf.make_ndarray(attr.tensor)
            array.flat[rng.randrange(array.size or 1) :] = rng.choice(NUMBERS)
            attr.tensor.CopyFrom(tf.make_tensor_proto(array))
        else:
            shape.insert(rng.randint(0, len(shape)), rng.choice(NUMBERS[2:]))
            attr.tensor.ClearField("tensor_content")
            del attr.tensor.tensor_shape.dim[:]
            for size in shape[rng.randint(0, 1) :]:
                attr.tensor.tensor_shape.dim.add(size=size)
    elif kind == "list":
        values = attr.list.i or attr.list.type
        if values and rng.random() < 0.5:
            del values[-1]
        elif attr.list.i:
            attr.list.i[rng.randrange(len(values))] = rng.choice(NUMBERS)
    elif kind == "shape":
        attr.shape.unknown_rank = False
        attr.shape.dim.add(size=rng.choice(NUMBERS))
    elif kind == "func":
        attr.func.name = rng.choice([*functions, "missing"])
    elif kind:
        other = {"b": not attr.b, "s": b"\xff?", "type": rng.choice(TYPES)._enum, "f": float("nan")}
        setattr(attr, kind, other.get(kind, rng.choice(NUMBERS)))


def damage(rng, graph_def):
    functions = {each.signature.name: each for each in graph_def.library.function}
    nodes = rng.choice([graph_def.node, *(f.node_def for f in functions.values() if f.node_def)])
    node, roll = rng.choice(nodes), rng.random()
    inputs = [name for each in nodes for name in each.input]
    if roll < 0.2 and node.input:
        node.input[rng.randrange(len(node.input))] = rng.choice(inputs)
    elif roll < 0.25:
        node.input.append(f"^{rng.choice(nodes).name}")
    elif roll < 0.3:
        node.op = rng.choice([rng.choice(nodes).op, "Switch", "Merge", "Exit", "NextIteration"])
    elif node.attr:
        key = "value" if node.op == "Const" else rng.choice(sorted(node.attr))
        change_attr(rng, node.attr[key], functions)


def run(graph_def, fetches, feeds):
    with tf.Graph().as_default():
        try:
            tf.import_graph_def(graph_def, name="")
            list(map(tf.compat.v1.get_default_graph().as_graph_element, [*fetches, *feeds]))
        except (KeyError, ValueError, tf.errors.OpError):
            return
        session = tf.compat.v1.Session()
    try:
        session.run(fetches, feeds)
    except tf.errors.OpError as error:
        if "Unable to allocate" in error.message:  # The limits should have refused it.
            raise
    except (TypeError, ValueError) as error:
        if "_feed_array" not in [each.name for each in traceback.extract_tb(error.__traceback__)]:
            raise


def finding(seed, cases):
    rng = random.Random(seed)
    case = rng.choice(cases) if seed % 20 else None
    try:
        graph_def, fetches, feeds = from_case(case) if case else from_program(seed % 7)
    except (NotImplementedError, TypeError, ValueError, tf.errors.OpError):
        return None  # It needs more of the shapes.
    if not fetches:
        return None
    for _ in range(rng.randint(1, 3)):
        with contextlib.suppress(TypeError, ValueError):  # It is damaged there already.
            damage(rng, graph_def)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS if case else 1)
    try:
        run(graph_def, fetches, feeds)
    except KeyboardInterrupt as error:
        if not any("While" in node.op for f in graph_def.library.function for node in f.node_def):
            loops = any("While" in node.op for node in graph_def.node)  # One may well not end.
            return None if loops else f"slow, in {traceback.extract_tb(error.__traceback__)[-2]}"
    except Exception as error:
        return f"{error!r:.200} in {traceback.extract_tb(error.__traceback__)[-1]}"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--start", type=int, default=0)
    args = parser.parse_args()
    cases = [
        case
        for group in op_cases.groups()
        for case in op_cases.cases(group)
        if "traced" in case.modes
        and not failed(op_cases.answers(group)[case.key][0])
        and not {"write_file", "WriteFile", "print", "written"} & {*case.code.co_names}
    ]
    warnings.simplefilter("ignore")
    tf.limits.update(fill_bytes=16 << 20)
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    findings = 0
    for seed in range(args.start, args.start + args.count):
        if found := finding(seed, cases):
            findings += 1
            print(seed, found, flush=True)
    return min(findings, 1)


if __name__ == "__main__":
    raise SystemExit(main())
