"""The recorded op cases against the installed TensorFlow: its answers, and our graphs on it."""

import functools

import pytest
from tfcompat_conformance import op_cases, op_runs
from tfcompat_conformance.op_results import agree, describe, failed, outcome

import tfcompat

tensorflow = pytest.importorskip("tensorflow")
for_groups = pytest.mark.parametrize("group", op_cases.groups())


@for_groups
def test_the_recorded_answers_are_current(group):
    assert not list(op_runs.faults(tensorflow, group, ("eager",)))


def runs_on_tensorflow(case):
    graph, result, feeds = op_runs.build(tfcompat, case, "traced")
    leaves = tfcompat.nest.flatten(result, expand_composites=True)
    names = [leaf.name for leaf in leaves if tfcompat.is_tensor(leaf)]
    with tensorflow.Graph().as_default(), tensorflow.compat.v1.Session() as session:
        written = graph.as_graph_def().SerializeToString()
        tensorflow.import_graph_def(tensorflow.compat.v1.GraphDef.FromString(written), name="")
        wanted = session.run(names, feeds)
    got = tfcompat.Session(graph=graph).run(names, feeds)
    return agree(describe(got), describe(wanted), case.tolerance)


@for_groups
def test_tensorflow_runs_our_graphs(group):
    faults = []
    for case in op_cases.cases(group):
        result, shapes, *_ = op_cases.answers(group)[case.key]
        stateless = not {"Variable", "lookup"} & {*case.code.co_names}
        if stateless and "traced" in case.modes and shapes and not failed(result):
            found = outcome(functools.partial(runs_on_tensorflow, case))
            faults += [] if found is True else [f"{case.text}: {found!s:.400}"]
    assert not faults, "\n".join(faults)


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


def test_a_table_that_a_function_fills_is_loaded(tmp_path):
    module, lookup = tensorflow.Module(), tensorflow.lookup
    module.table = lookup.StaticHashTable(lookup.KeyValueTensorInitializer(["a"], [5]), -1)
    find = tensorflow.function(lambda x: {"y": module.table.lookup(x)})
    signature = find.get_concrete_function(tensorflow.TensorSpec([], "string"))
    tensorflow.saved_model.save(module, str(tmp_path), signature)
    served = tfcompat.saved_model.load(tmp_path).signatures["serving_default"]
    assert int(served(x=tfcompat.constant("a"))["y"]) == 5
