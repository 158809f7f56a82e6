"""Running models beside TensorFlow: one call, the first answer, and peak memory.

    python benchmarks/running.py --tf-python PYTHON FOLDER [NAME...]

PYTHON has TensorFlow, Keras and tf_keras, and exports the models into FOLDER if they are not there.
Each side has three new processes, in turns, and its best counts. Peak memory needs Linux.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

DESIGNS = Path(__file__).parents[1] / "tests" / "live" / "designs.py"
NAMES = [
    *("MobileNetV2", "ResNet50", "decoder_keras3", "recurrent_keras2", "dynamic_rnn"),
    *("listener", "detector", "text_keras3", "wide_and_deep"),
]
EXPORT = """
import pathlib, pickle, runpy, sys
import numpy as np
designs, path = runpy.run_path(sys.argv[1]), pathlib.Path(sys.argv[2])
if path.name[0].isupper():
    def application(keras, x):
        return getattr(keras.applications, path.name)(weights=None)(x)
    designs["keras_design"](designs["floats"](224, 224, 3), versions=[3])(application)
design = designs["MODELS"].get(path.name) or designs["MODELS"]["application_keras3"]
design.build(path)
(path / "feeds").write_bytes(pickle.dumps(design.feeds(np.random.default_rng(0), 1)))
"""
RUN = """
import json, pathlib, pickle, re, statistics, sys, time, timeit
tf, path = __import__(sys.argv[1]), pathlib.Path(sys.argv[2])
model, feeds = tf.saved_model.load(str(path)), pickle.loads((path / "feeds").read_bytes())
signature = model.signatures["serving_default"]
def call():
    return [x.numpy() for x in signature(**{k: tf.constant(v) for k, v in feeds.items()}).values()]
call()
first, times = time.time() - float(sys.argv[3]), []
while len(times) < 10 or sum(times) < 1:
    times.append(timeit.timeit(call, number=1))
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(json.dumps([statistics.median(times) * 1000, first, int(peak) / 1024]))
"""


def python(executable, program, *arguments):
    command = [executable, "-c", program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def row(path, tf_python):
    sides = {"tfcompat": sys.executable, "tensorflow": tf_python}
    turns = [
        [json.loads(python(sides[module], RUN, module, path, time.time())) for module in sides]
        for _ in range(3)
    ]
    ours, theirs = (map(min, zip(*side, strict=True)) for side in zip(*turns, strict=True))
    forms = "{:.3g} ms", "{:.2g} s", "{:.0f} MB"
    cells = zip(forms, ours, theirs, strict=True)
    return " | ".join([path.name, *(f"{form.format(a)}, {a / b:.2f}" for form, a, b in cells)])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tf-python", required=True)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=NAMES)
    arguments = parser.parse_args()
    print("| Model | A call | First answer | Peak memory |\n| --- | --- | --- | --- |")
    for path in (arguments.folder / name for name in arguments.names):
        if not (path / "feeds").exists():
            python(arguments.tf_python, EXPORT, DESIGNS, path)
        print(f"| {row(path, arguments.tf_python)} |", flush=True)


if __name__ == "__main__":
    main()
