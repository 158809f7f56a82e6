"""Listing a model's signatures and reading a checkpoint, beside TensorFlow.

    python benchmarks/models.py [--tf-python PYTHON] [--megabytes 1024]

Each job runs in a new process, and the best of three counts. "Work" leaves out the import and
"total" includes it. The files are in the page cache. Peak memory needs Linux.
"""

import argparse
import functools
import json
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np

import tfcompat as tf

HARNESS = """
import json, re, sys, time
started = time.perf_counter()
import {module} as tf
tf.train.load_checkpoint, tf.saved_model.load, tf.compat.v1.GraphDef
folder = sys.argv[1]
imported = time.perf_counter()
{job}
ended = time.perf_counter()
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
print(json.dumps([ended - imported, ended - started, peak / 1024]))
"""
READ_ALL = """
reader = tf.train.load_checkpoint(folder + "/{name}")
for name in reader.get_variable_to_shape_map():
    reader.get_tensor(name)
"""
LOAD = "list(tf.saved_model.load(folder + '/model').signatures)"
PARSE = """
from tensorflow.python.saved_model.loader_impl import parse_saved_model
list(parse_saved_model(folder + '/model').meta_graphs[0].signature_def)
"""
# A job's code for tfcompat, and for TensorFlow if that differs.
JOBS = {
    "list signatures (parse only)": [
        "list(tf.saved_model.read(folder + '/model').signatures)",
        PARSE,
    ],
    "list signatures (load)": [LOAD],
    "read the large checkpoint": [READ_ALL.format(name="large")],
    "read 1 of its 16 variables": ["tf.train.load_variable(folder + '/large', 'layer_7')"],
    "read 5,000 small variables": [READ_ALL.format(name="small")],
    "read 1 of those": ["tf.train.load_variable(folder + '/small', 'layer_7')"],
}


def make_files(folder, megabytes):
    layer = np.random.default_rng(0).random((megabytes, 1 << 14), np.float32)
    tf.train.write_checkpoint(folder / "large", {f"layer_{n}": layer for n in range(16)})
    tf.train.write_checkpoint(folder / "small", {f"layer_{n}": layer[0, :256] for n in range(5000)})
    with tf.Session(graph=tf.Graph()) as sess:
        y = x = tf.placeholder(tf.float32, [None, 1 << 14])
        for _ in range(100):
            y = y * tf.Variable(tf.ones([1 << 14]))
        sess.run(tf.global_variables_initializer())
        tf.saved_model.simple_save(sess, folder / "model", {"x": x}, {"y": y})


def measure(python, module, job, folder):
    command = [python, "-c", HARNESS.format(module=module, job=job), str(folder)]
    runs = [subprocess.run(command, capture_output=True, check=True).stdout for _ in range(3)]
    return np.min([json.loads(run) for run in runs], axis=0)


def show_seconds(python, module, folder):
    """The whole command's time, as a user at a shell waits for it."""
    command = [python, "-m", module, "show", "--dir", f"{folder}/model", "--all"]
    run = functools.partial(subprocess.run, command, capture_output=True, check=True)
    return min(timeit.repeat(run, number=1, repeat=3))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--tf-python", help="a Python that has TensorFlow")
    parser.add_argument("--megabytes", type=int, default=1024, help="the large checkpoint's size")
    options = parser.parse_args()
    row = "{:<30}{:<12}{:>10}{:>10}{:>10}".format
    print(row("", "", "work, ms", "total, ms", "peak, MB"))
    with tempfile.TemporaryDirectory() as folder:
        make_files(Path(folder), options.megabytes)
        for name, code in JOBS.items():
            found = {"tfcompat": measure(sys.executable, "tfcompat", code[0], folder)}
            if options.tf_python:
                found["TensorFlow"] = measure(options.tf_python, "tensorflow", code[-1], folder)
            for who, figures in found.items():
                print(row(name, who, *(f"{each:.1f}" for each in figures * [1000, 1000, 1])))
            if options.tf_python:
                ratios = found["TensorFlow"] / found["tfcompat"]
                print(row("", "ratio", *(f"{each:.1f}x" for each in ratios)), flush=True)
        ours = show_seconds(sys.executable, "tfcompat", folder)
        print(row("show --all", "tfcompat", "", f"{ours * 1000:.1f}", ""))
        if options.tf_python:
            cli = "tensorflow.python.tools.saved_model_cli"
            theirs = show_seconds(options.tf_python, cli, folder)
            print(row("saved_model_cli show --all", "TensorFlow", "", f"{theirs * 1000:.1f}", ""))
            print(row("", "ratio", "", f"{theirs / ours:.1f}x", ""))


if __name__ == "__main__":
    main()
