import pytest
from google.protobuf import text_format

import tfcompat as tf
from tfcompat.core.framework.op_def_pb2 import OpList

FLOAT = "attr { key: 'T' value { type: DT_FLOAT } }"
X = """node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } }
  attr { key: 'shape' value { shape { dim { size: 2 } } } } }"""
LOOP = f"""{X}
node {{ name: 'next' op: 'NextIteration' input: 'merge' {FLOAT} }}
node {{ name: 'enter' op: 'Enter' input: 'x' {FLOAT}
  attr {{ key: 'frame_name' value {{ s: 'f' }} }} }}
node {{ name: 'merge' op: 'Merge' input: ['enter', 'next'] {FLOAT}
  attr {{ key: 'N' value {{ i: 2 }} }} }}"""
CALL = f"""{X}
node {{ name: 'y' op: 'PartitionedCall' input: 'x'
  attr {{ key: 'f' value {{ func {{ name: 'F' }} }} }}
  attr {{ key: 'Tin' value {{ list {{ type: DT_FLOAT }} }} }}
  attr {{ key: 'Tout' value {{ list {{ type: DT_FLOAT }} }} }} }}
library {{ function {{
  signature {{ name: 'F' input_arg {{ name: 'a' type: DT_FLOAT }}
    output_arg {{ name: 'r' type: DT_FLOAT }} }}
  node_def {{ name: 'u' op: 'Unpack' input: 'a' {FLOAT} attr {{ key: 'num' value {{ i: 2 }} }} }}
  node_def {{ name: 'n' op: 'Neg' input: 'u:output:1' {FLOAT} }}
  ret {{ key: 'r' value: 'n:y:0' }} }} }}"""


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default() as graph:
        yield graph


def load(text, **options):
    return tf.import_graph_def(text_format.Parse(text, tf.GraphDef()), **options)


def test_an_op_that_cannot_run_has_its_dtypes_and_recorded_shapes():
    text = f"""{X} node {{ name: 'u' op: 'UniqueWithCounts' input: 'x' {FLOAT}
      attr {{ key: '_output_shapes' value {{ list {{ shape {{ dim {{ size: -1 }} }} }} }} }} }}
      node {{ name: 's' op: 'Digamma' input: 'x' {FLOAT} }}"""
    values, index, scores = load(text, return_elements=["u:0", "u:1", "s:0"])
    assert (values.name, values.shape.as_list(), index.dtype) == ("import/u:0", [None], tf.int32)
    with pytest.raises(tf.errors.UnimplementedError, match=r"cannot run the op Digamma"):
        tf.Session().run(scores, {"import/x:0": [1, 2]})


def test_a_loop_keeps_its_back_edge_and_gets_its_own_frame(graph):
    load(LOOP)
    load(LOOP)
    merge = graph.get_operation_by_name("import_1/merge")
    assert [each.name for each in merge.inputs] == ["import_1/enter:0", "import_1/next:0"]
    assert merge.inputs[0].op.get_attr("frame_name") == b"import_1/f"


def test_a_function_is_kept_once_and_runs(graph):
    load(CALL)
    (y,) = load(CALL, input_map={"x:0": tf.constant([1.0, 2.0])}, return_elements=["y:0"])
    assert len(graph.as_graph_def().library.function) == 1
    assert tf.Session().run(y) == -2
    with pytest.raises(tf.errors.InvalidArgumentError, match="different function"):
        load(CALL.replace("Neg", "Abs"))


def test_a_described_custom_op_is_described_again_in_an_export():
    ops = OpList(op=[{"name": "Mine", "output_arg": [{"name": "y", "type": "DT_INT64"}]}])
    (y,) = load("node { name: 'y' op: 'Mine' }", producer_op_list=ops, return_elements=["y:0"])
    assert y.dtype is tf.int64
    assert tf.train.export_meta_graph().meta_info_def.stripped_op_list == ops


@pytest.mark.parametrize(
    ("nodes", "dtypes"),
    [
        ("op: 'TFLite_Detection_PostProcess' }", [tf.float32] * 4),
        ("op: 'Mine' attr { key: '_output_types' value { list { type: [3, 7] } } } }", [3, 7]),
        (f"op: 'Mine' }} node {{ name: 'z' op: 'Neg' input: 'y' {FLOAT} }}", [tf.float32]),
    ],
    ids=["known", "recorded", "consumed"],
)
def test_an_undescribed_op_is_typed_by_the_graph(nodes, dtypes):
    (op,) = load(f"{X} node {{ name: 'y' input: 'x' {nodes}", return_elements=["y"])
    assert [each.dtype for each in op.outputs] == dtypes
    assert op.node_def.input == ["import/x"]


@pytest.mark.parametrize(("producer", "rank"), [(21, None), (22, 0)])
def test_an_old_placeholder_of_empty_shape_takes_any(producer, rank):
    text = X.replace("dim { size: 2 }", "") + f"versions {{ producer: {producer} }}"
    assert load(text, return_elements=["x:0"])[0].shape.rank == rank


@pytest.mark.parametrize(
    ("node", "error"),
    [
        ("name: 'y' op: 'Unheard'", tf.errors.NotFoundError),
        ("name: 'x' op: 'NoOp'", ValueError),
        ("name: 'y' op: 'Neg' input: 'x'", ValueError),
        ("name: 'y' op: 'Neg' input: 'x' attr { key: 'T' value { type: DT_INT32 } }", ValueError),
        ("name: 'y' op: 'Neg' input: 'x' attr { key: 'T' value { type: 0 } }", ValueError),
        (f"name: 'y' op: 'Neg' input: 'x:1' {FLOAT}", ValueError),
        (f"name: 'y' op: 'Neg' input: 'y' {FLOAT}", ValueError),
    ],
)
def test_a_bad_graph_adds_nothing(graph, node, error):
    with pytest.raises(error):
        load(f"{X} node {{ {node} }}")
    assert not graph.get_operations()


def test_a_few_bytes_cannot_declare_outputs_without_bound():
    text = f"""node {{ name: 'u' op: 'Unpack' input: 'x' {FLOAT}
      attr {{ key: 'num' value {{ i: 1000 }} }} }}"""
    with tf.limits.override(fill_bytes=10_000), pytest.raises(ValueError, match="fill_bytes"):
        load(X + text)


def test_a_huge_constant_is_not_filled_to_infer_a_shape():
    text = f"""node {{ name: 'axes' op: 'Const' attr {{ key: 'dtype' value {{ type: DT_INT32 }} }}
      attr {{ key: 'value' value {{ tensor {{
        dtype: DT_INT32 tensor_shape {{ dim {{ size: {2**40} }} }} }} }} }} }}
      node {{ name: 'sum' op: 'Sum' input: ['x', 'axes'] {FLOAT} }}"""
    assert load(X + text, return_elements=["sum:0"])[0].shape.rank is None
