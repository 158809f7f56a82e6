import sys

import pytest

import tfcompat as tf


def test_print_shows_tensors_inside_structures(capsys):
    tf.print("a", tf.constant(1.25), [tf.constant([1, 2]), 3], sep="|", output_stream=sys.stdout)
    assert capsys.readouterr().out == "a|1.25|[[1 2], 3]\n"


def test_print_in_a_map_runs_for_each_element(capsys):
    def show(number):
        tf.print("saw", number)
        return number

    assert len(list(tf.data.Dataset.range(2).map(show))) == 2
    assert capsys.readouterr().err == "saw 0\nsaw 1\n"


def test_print_shows_sparse_and_ragged_tensors(capsys):
    tf.print(tf.sparse.from_dense([[0, 1]]), tf.ragged.constant([[1], [2, 3]]))
    shown = "'SparseTensor(indices=[[0 1]], values=[1], shape=[1 2])' [[1], [2, 3]]\n"
    assert capsys.readouterr().err == shown


def test_print_appends_to_a_file_but_not_from_an_imported_graph(tmp_path):
    stream = f"file://{tmp_path}/log"
    tf.print("a", output_stream=stream)
    with tf.Graph().as_default() as graph:
        tf.Session().run(tf.print("b", output_stream=stream, name="show"))
    with tf.Graph().as_default(), pytest.raises(tf.errors.PermissionDeniedError):
        tf.import_graph_def(graph.as_graph_def(), name="")
        tf.Session().run("show")
    assert (tmp_path / "log").read_text() == "a\nb\n"


def test_v1_print_shows_the_first_elements_the_first_times(capsys):
    with tf.Graph().as_default(), tf.Session() as session:
        same = tf.Print(7, [tf.range(5), [[1, 2], [3, 4]], "s"], "msg", first_n=1)
        assert [session.run(same), session.run(same)] == [7, 7]
    assert capsys.readouterr().err == "msg[0 1 2...][[1 2][3...]...][s]\n"
