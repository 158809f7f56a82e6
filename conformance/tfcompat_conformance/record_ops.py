"""Records real TensorFlow's answers to the cases of cases/ops that have none yet.

python -m tfcompat_conformance.record_ops [GROUP...]
"""

import sys
import warnings

import tensorflow as tf

from tfcompat_conformance import op_cases, op_runs, recordings
from tfcompat_conformance.op_results import describe, failed, outcome, shortened


def static_shapes(case, mode, should_fail):
    """None if this graph fares otherwise than the eager call does, and so is not to be compared."""
    if mode != "traced" and not case.inputs:
        return None
    built = outcome(lambda: op_runs.build(tf, case, mode))
    if should_fail:
        return [] if failed(built) or failed(outcome(lambda: op_runs.fetch(tf, *built))) else None
    return None if failed(built) else op_runs.static_shapes(tf, built[1])


def answer(case):
    result = outcome(lambda: shortened(describe(op_runs.eagerly(tf, case, case.inputs))))
    if failed(result):
        (name, *_), message = result["raises"]
        print(f"{case.text}\n  raises {name}: {' '.join(message.split('}}')[-1].split()):.150}")
        result = {"raises": [[name]]}
    return [result, *(static_shapes(case, mode, failed(result)) for mode in op_runs.GRAPHS)]


def record(group):
    old, rows = op_cases.answers(group), {}
    for case in op_cases.cases(group):
        rows[case.key] = [case.key, *(old.get(case.key) or answer(case))]
    recordings.save(f"ops/{group}", rows.values())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    tf.get_logger().setLevel("CRITICAL")
    for name in sys.argv[1:] or op_cases.groups():
        record(name)
