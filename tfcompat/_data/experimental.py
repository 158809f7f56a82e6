"""The older spellings of Dataset's methods, most of them for `Dataset.apply`."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from tfcompat._data import recipes, structure, transforms
from tfcompat._data.dataset import Dataset
from tfcompat._data.nodes import integer
from tfcompat._graph.context import executing_eagerly

Transformation = Callable[[Dataset], Dataset]


def _for_apply(method: Callable[..., Dataset]) -> Callable[..., Transformation]:
    _, *parameters = inspect.signature(method).parameters.values()
    signature = inspect.Signature([each for each in parameters if each.name != "name"])

    def transformation(*args: Any, **kwargs: Any) -> Transformation:
        signature.bind(*args, **kwargs)  # A wrong argument is reported here, not in `apply`.
        return lambda dataset: method(dataset, *args, **kwargs)

    transformation.__signature__ = signature  # type: ignore[attr-defined]
    transformation.__doc__ = f"`Dataset.{method.__name__}`, as a function for `Dataset.apply`."
    return transformation


bucket_by_sequence_length = _for_apply(Dataset.bucket_by_sequence_length)
dense_to_ragged_batch = _for_apply(Dataset.ragged_batch)
enumerate_dataset = _for_apply(Dataset.enumerate)
group_by_window = _for_apply(Dataset.group_by_window)
ignore_errors = _for_apply(Dataset.ignore_errors)
scan = _for_apply(Dataset.scan)
take_while = _for_apply(Dataset.take_while)
unbatch = _for_apply(Dataset.unbatch)
unique = _for_apply(Dataset.unique)

Counter = Dataset.counter
sample_from_datasets = Dataset.sample_from_datasets


def cardinality(dataset: Dataset) -> Any:
    """Return `dataset.cardinality()`."""
    return dataset.cardinality()


def get_single_element(dataset: Dataset) -> Any:
    """Return `dataset.get_single_element()`."""
    return dataset.get_single_element()


def get_structure(dataset_or_iterator: Any) -> Any:
    """Return the `element_spec`."""
    return dataset_or_iterator.element_spec


def choose_from_datasets(
    datasets: Sequence[Dataset], choice_dataset: Dataset, stop_on_empty_dataset: bool = False
) -> Dataset:
    """`Dataset.choose_from_datasets`, which by default goes on when a dataset ends."""
    return Dataset.choose_from_datasets(datasets, choice_dataset, stop_on_empty_dataset)


def from_list(elements: list[Any], name: str | None = None) -> Dataset:
    """A dataset of these elements, whose shapes may differ."""
    if not isinstance(elements, list) or not elements:
        raise ValueError("`elements` must be a list that is not empty.")
    return Dataset(recipes.chain(list(map(recipes.single, elements))))


def assert_cardinality(expected_cardinality: Any) -> Transformation:
    """State the number of elements, for `len`. Reading another number is an error."""
    count = integer(expected_cardinality, "expected_cardinality")
    return lambda dataset: dataset._step(transforms.Counted, count)


def shuffle_and_repeat(buffer_size: Any, count: Any = None, seed: Any = None) -> Transformation:
    """`shuffle`, then `repeat`."""
    return lambda dataset: dataset.shuffle(buffer_size, seed).repeat(count)


def map_and_batch(
    map_func: Any,
    batch_size: Any,
    num_parallel_batches: Any = None,
    drop_remainder: bool = False,
    num_parallel_calls: Any = None,
) -> Transformation:
    """`map`, then `batch`."""
    return lambda data: data.map(map_func, num_parallel_calls).batch(batch_size, drop_remainder)


def parallel_interleave(
    map_func: Any,
    cycle_length: Any,
    block_length: Any = 1,
    sloppy: bool = False,
    buffer_output_elements: Any = None,
    prefetch_input_elements: Any = None,
) -> Transformation:
    """`interleave`."""
    return lambda dataset: dataset.interleave(map_func, cycle_length, block_length, cycle_length)


def parse_example_dataset(
    features: Any, num_parallel_calls: Any = 1, deterministic: bool | None = None
) -> Transformation:
    """Map `tf.io.parse_example` over batches of records."""
    from tfcompat._records.parsing import parse_example

    return lambda dataset: dataset.map(lambda records: parse_example(records, features))


class TFRecordWriter:
    """Writes a dataset of scalar strings to a TFRecord file."""

    def __init__(self, filename: Any, compression_type: Any = None) -> None:
        self._filename, self._compression_type = filename, compression_type

    def write(self, dataset: Dataset) -> None:
        """Replace the file with one that holds every element."""
        from tfcompat._records import writer

        if not executing_eagerly():
            raise NotImplementedError("tfcompat writes a dataset eagerly, not in a graph.")
        spec = getattr(dataset, "element_spec", dataset)
        if not structure.is_scalar(spec, "string"):
            raise TypeError(f"Expected a dataset of scalar strings, but got {spec!r}.")
        with writer.TFRecordWriter(self._filename, self._compression_type) as file:
            for record in dataset.as_numpy_iterator():
                file.write(record)
