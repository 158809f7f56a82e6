"""Prints a checkpoint, as TensorFlow's tool `inspect_checkpoint` does."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

from tfcompat import errors
from tfcompat._models.checkpoints import CheckpointReader


def print_tensors_in_checkpoint_file(
    file_name: Any,
    tensor_name: str | None,
    all_tensors: bool,
    all_tensor_names: bool = False,
    count_exclude_pattern: str = "",
) -> None:
    """Print one tensor, all of them, or their list; then the count of their elements.

    As in TensorFlow, a failure is printed, not raised.
    """
    try:
        reader = CheckpointReader(file_name)
        shapes, types = reader.get_variable_to_shape_map(), reader.get_variable_to_dtype_map()
        everything = all_tensors or all_tensor_names
        if not everything and not tensor_name:
            print(reader.debug_string().decode(errors="ignore"))
        elif not everything and tensor_name not in shapes:
            print(f"Tensor {tensor_name} not found in checkpoint")
            return
        for name in sorted(shapes) if everything else filter(None, [tensor_name]):
            print(f"tensor: {name} ({types[name].name}) {shapes[name]}")
            if all_tensors or not everything:
                known = types[name].is_numpy_compatible
                print(reader.get_tensor(name) if known else "<not convertible to a numpy dtype>")
    except (errors.OpError, ValueError) as error:
        print(error)
        return
    sizes = {name: math.prod(shape) for name, shape in shapes.items()}
    if pattern := count_exclude_pattern:
        left = [sizes.pop(name) for name in shapes if re.search(pattern, name)]
        counts = f"{len(left)} tensors ({sum(left)} params)"
        print(f"# Excluding {counts} that match {pattern} when counting.")
    print(f"# Total number of params: {sum(sizes.values())}")


def main(arguments: Sequence[str] | None = None) -> None:
    import argparse

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--file_name", required=True)
    parser.add_argument("--tensor_name", default="")
    parser.add_argument("--count_exclude_pattern", default="")
    for flag in "--all_tensors", "--all_tensor_names":
        parser.add_argument(flag, nargs="?", const=True, type=lambda word: word.lower() == "true")
    print_tensors_in_checkpoint_file(**vars(parser.parse_args(arguments)))
