import tensorflow
from click.testing import CliRunner

from tfcompat._cli import main


def test_verify_checks_a_saved_iterator(tmp_path):
    iterator = iter(tensorflow.data.Dataset.range(3))
    prefix = tensorflow.train.Checkpoint(iterator=iterator).write(str(tmp_path / "c"))
    assert CliRunner().invoke(main, ["verify", prefix]).exit_code == 0
    data = tmp_path / "c.data-00000-of-00001"
    data.write_bytes(data.read_bytes().replace(b"tensorflow::Iterator", b"tensorflow::Iterater"))
    result = CliRunner().invoke(main, ["verify", prefix])
    assert (result.exit_code, "ITERATOR_STATE" in result.output) == (1, True)
