"""The recorded op cases against the installed TensorFlow: answers, graphs and static shapes."""

import runpy
from pathlib import Path

import pytest

import tfcompat

tensorflow = pytest.importorskip("tensorflow")
cases = runpy.run_path(str(Path(__file__).parents[1] / "ops" / "test_recorded.py"))
RUNNABLE = [
    (group, code)
    for group, code in cases["CASES"]
    if group not in cases["EAGER_ONLY"] and "raises" not in cases["answers"](group)[code]
]


@pytest.mark.parametrize(("group", "code"), cases["CASES"])
def test_the_recorded_answers_are_current(group, code):
    cases["assert_same"](
        cases["outcome"](cases["eagerly"], tensorflow, code), cases["answers"](group)[code]
    )


@pytest.mark.parametrize(("group", "code"), RUNNABLE)
def test_tensorflow_runs_our_graph(group, code):
    graph, result, feeds = cases["build"](tfcompat, code)
    ours = tfcompat.nest.flatten(result, expand_composites=True)
    names = [tensor.name for tensor in ours]
    with tensorflow.Graph().as_default(), tensorflow.compat.v1.Session() as session:
        graph_def = tensorflow.compat.v1.GraphDef.FromString(
            graph.as_graph_def().SerializeToString()
        )
        tensorflow.import_graph_def(graph_def, name="")
        wanted = session.run(names, feeds)
    got = tfcompat.Session(graph=graph).run(names, feeds)
    cases["assert_same"](cases["describe"](got), cases["describe"](wanted))


def test_tensorflow_serves_an_export_with_branches_loops_and_a_table(tmp_path):
    tf, v1 = tfcompat, tfcompat.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        lines, bonus = v1.placeholder(tf.string, [None]), tf.Variable(10)
        table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a"], [5]), -1)

        def score(line):
            word, count = tf.io.decode_csv(line, ["", 0])
            return tf.cond(count > 1, lambda: table.lookup(word) + bonus, lambda: count)

        scores = tf.map_fn(score, lines, tf.int32)
        session.run(bonus.initializer)
        v1.saved_model.simple_save(
            session, tmp_path / "m", {"lines": lines}, {"scores": scores}, v1.tables_initializer()
        )
    for module in tensorflow, tfcompat:
        model = module.saved_model.load(str(tmp_path / "m"))
        served = model.signatures["serving_default"](lines=module.constant(["a,2", "b,3", "a,1"]))
        assert served["scores"].numpy().tolist() == [15, 9, 1]


def test_a_table_that_a_function_fills_is_refused(tmp_path):
    module, lookup = tensorflow.Module(), tensorflow.lookup
    module.table = lookup.StaticHashTable(lookup.KeyValueTensorInitializer(["a"], [5]), -1)
    find = tensorflow.function(lambda x: {"y": module.table.lookup(x)})
    signature = find.get_concrete_function(tensorflow.TensorSpec([], "string"))
    tensorflow.saved_model.save(module, str(tmp_path), signature)
    with pytest.raises(tfcompat.errors.UnimplementedError, match="table"):
        tfcompat.saved_model.load(tmp_path).signatures["serving_default"](x="a")
