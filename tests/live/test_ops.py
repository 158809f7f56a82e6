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
