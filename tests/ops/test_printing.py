import sys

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
