import tensorflow


def test_verify_checks_a_saved_iterator(command, tmp_path):
    iterator = iter(tensorflow.data.Dataset.range(3))
    prefix = tensorflow.train.Checkpoint(iterator=iterator).write(str(tmp_path / "c"))
    assert command("verify", prefix).exit_code == 0
    data = tmp_path / "c.data-00000-of-00001"
    data.write_bytes(data.read_bytes().replace(b"tensorflow::Iterator", b"tensorflow::Iterater"))
    result = command("verify", prefix)
    assert (result.exit_code, "ITERATOR_STATE" in result.output) == (1, True)
