import logging

import tfcompat as tf

DEFINITIONS = """
import tfcompat.compat.v1 as tf
from tfcompat.app import flags
flags.DEFINE_integer(flag_name="count", default_value=1, docstring="How many.")
tf.flags.DEFINE_list("names", [], "Which.")
FLAGS = tf.app.flags.FLAGS
"""
MAIN = """
def main(argv):
    tf.logging.set_verbosity(tf.logging.INFO)
    tf.logging.info("count %d", FLAGS.count)
    print(argv[1:], "count" in FLAGS)
    return 3
tf.app.run()
"""


def test_app_run_parses_the_flags_that_it_knows_and_exits_with_the_result(run_python):
    done = run_python("-c", DEFINITIONS + MAIN, "--count=2", "--other", "file")
    assert (done.returncode, done.stdout) == (3, "['--other', 'file'] True\n")
    assert done.stderr.count("count 2") == 1


def test_help_lists_the_scripts_flags(run_python, tmp_path):
    (tmp_path / "main.py").write_text(DEFINITIONS + MAIN)
    assert "--count: How many." in run_python("main.py", "--help").stdout


def test_flags_parse_at_first_use_and_logs_print_once_without_an_app(run_python):
    code = """
print(FLAGS.names, FLAGS["count"].default)
tf.logging.set_verbosity("INFO")
tf.logging.info("one")
import logging
logging.basicConfig(format="%(message)s")
tf.logging.info("two")
"""
    done = run_python("-c", DEFINITIONS + code, "--names=a,b")
    assert (done.stdout, done.stderr) == ("['a', 'b'] 1\n", "INFO:tensorflow:one\ntwo\n")


def test_logging_counts_by_line_and_names_the_caller(caplog):
    caplog.set_level(logging.INFO, "tensorflow")
    for n in range(5):
        tf.logging.log_every_n(tf.logging.INFO, "every %d", 3, n)
        tf.logging.log_first_n(tf.logging.INFO, "first %d", 1, n)
        tf.logging.debug("hidden")
    tf.logging.warn("last")
    assert caplog.messages == ["every 0", "first 0", "every 3", "last"]
    assert {record.filename for record in caplog.records} == {"test_scripts.py"}


def test_contrib_has_the_tensor_proto_functions():
    assert tf.contrib.util.make_tensor_proto is tf.make_tensor_proto
