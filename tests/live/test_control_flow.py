"""Random functions with control flow, traced by either library and run by the other."""

import pytest
from tfcompat_conformance import programs

import tfcompat

tensorflow = pytest.importorskip("tensorflow")
INPUTS = [0, 4, 7, 15]


def plain(results):
    return [(int(number), vector.tolist()) for number, vector in results]


def exported(tf, text):
    with tf.Graph().as_default() as graph:
        x = tf.compat.v1.placeholder(tf.int32, [], "x")
        outputs = tf.autograph.to_graph(programs.load(tf, text))(x)
    return graph.as_graph_def().SerializeToString(), [each.name for each in outputs]


def run(tf, written, names):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(tf.compat.v1.GraphDef.FromString(written), name="")
        return plain(session.run(names, {"x:0": x}) for x in INPUTS)


@pytest.mark.parametrize("seed", range(6))
def test_each_library_runs_the_graphs_of_the_other(seed):
    text = programs.source(seed, returns_in_loops=False)
    ours, theirs = exported(tfcompat, text), exported(tensorflow, text)
    tensorflow.compat.v1.disable_control_flow_v2()
    try:
        with_frames = exported(tensorflow, text)
    finally:
        tensorflow.compat.v1.enable_control_flow_v2()
    wanted = run(tensorflow, *theirs)
    assert run(tensorflow, *ours) == wanted, text
    for graph in ours, theirs, with_frames:
        assert run(tfcompat, *graph) == wanted, text


def test_a_dataset_is_described_as_tensorflow_does():
    def described(tf):
        with tf.Graph().as_default():
            dataset = tf.data.Dataset.range(3).map(lambda x: {"a": x, "b": tf.fill([2], "b")})
            composite = tf.compat.v1.saved_model.build_tensor_info(dataset).composite_tensor
        (part,) = composite.components
        return composite.type_spec.SerializeToString(deterministic=True), part.dtype

    assert described(tfcompat) == described(tensorflow)
