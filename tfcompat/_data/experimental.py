"""The older spellings of Dataset's methods, most of them for `Dataset.apply`."""

from __future__ import annotations

import functools
import inspect
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tfcompat import errors
from tfcompat._api.array import creation
from tfcompat._api.state import tables
from tfcompat._data import blocks, element_ops, folding, recipes, runs, selecting, structure
from tfcompat._data.dataset import Dataset
from tfcompat._data.nodes import AUTOTUNE, Node, integer
from tfcompat._data.readers import TFRecordDataset
from tfcompat._graph.tracing import call_python
from tfcompat._values import dtypes, nest
from tfcompat._values.specs import TensorSpec
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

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
dense_to_sparse_batch = _for_apply(Dataset.sparse_batch)
rejection_resample = _for_apply(Dataset.rejection_resample)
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


def RandomDataset(
    seed: Any = None, rerandomize_each_iteration: bool | None = None, name: str | None = None
) -> Dataset:
    """Return `Dataset.random(...)`."""
    return Dataset.random(seed, rerandomize_each_iteration)


def save(
    dataset: Dataset,
    path: Any,
    compression: str | None = None,
    shard_func: Any = None,
    checkpoint_args: Any = None,
) -> None:
    """Call `dataset.save(...)`."""
    dataset.save(path, compression, shard_func, checkpoint_args)


def load(
    path: Any, element_spec: Any = None, compression: str | None = None, reader_func: Any = None
) -> Dataset:
    """Return `Dataset.load(...)`."""
    return Dataset.load(path, element_spec, compression, reader_func)


def snapshot(
    path: Any, compression: str | None = "AUTO", reader_func: Any = None, shard_func: Any = None
) -> Transformation:
    """`Dataset.snapshot`, as a function for `Dataset.apply`."""
    return lambda dataset: dataset.snapshot(path, compression, reader_func, shard_func)


def to_variant(dataset: Dataset) -> Any:
    """Return a variant tensor that holds the dataset."""
    return dataset._variant_tensor


def from_variant(variant: Any, structure: Any) -> Dataset:
    """The dataset in a variant tensor, whose elements have the spec `structure`."""
    return Dataset._from_handle(structure, variant)


class Reducer:
    """For `group_by_reducer`: a key's first state, the next state, and the last one's result."""

    def __init__(self, init_func: Any, reduce_func: Any, finalize_func: Any) -> None:
        self.init_func, self.reduce_func, self.finalize_func = init_func, reduce_func, finalize_func


def group_by_reducer(key_func: Any, reducer: Reducer) -> Transformation:
    """One element for each int64 key, made of all the elements that have it."""

    def reduce(dataset: Dataset) -> Dataset:
        keyed = recipes.keyed(dataset._node, key_func)
        states = folding.reduce_by_key(keyed, reducer.init_func, reducer.reduce_func)
        return Dataset(states, dataset).map(reducer.finalize_func)

    return reduce


class DatasetInitializer(tables.KeyValueTensorInitializer):
    """The entries of a table, from a dataset of pairs of scalars. It is read at once."""

    def __init__(self, dataset: Dataset) -> None:
        spec = dataset.element_spec
        pair = isinstance(spec, tuple) and len(spec) == 2
        if not pair or not all(isinstance(s, TensorSpec) and not s.shape.rank for s in spec):
            raise ValueError(f"A table's dataset must have pairs of scalars, not {spec}.")
        self.dataset = dataset
        whole = list(blocks.checked(runs.read(dataset.batch(sys.maxsize)._node)))
        keys, values = next(whole[0].rows()) if whole else ([], [])
        super().__init__(keys, values, spec[0].dtype, spec[1].dtype)


def table_from_dataset(
    dataset: Any = None,
    num_oov_buckets: int = 0,
    vocab_size: Any = None,
    default_value: Any = None,
    hasher_spec: Any = ("fasthash", None),
    key_dtype: Any = dtypes.string,
    name: str | None = None,
) -> Any:
    """Return a table of a dataset's first `vocab_size` pairs of keys and values, or of all."""
    if num_oov_buckets < 0 or (isinstance(vocab_size, int) and vocab_size < 1):
        raise ValueError("`num_oov_buckets` must not be negative, and `vocab_size` must exceed 0.")
    if not key_dtype.is_integer and key_dtype is not dtypes.string:
        raise TypeError(f"`key_dtype` must be an integer type or string, not {key_dtype.name}.")
    if hasher_spec[0] != "fasthash":
        raise NotImplementedError("tfcompat's tables hash unknown keys with FarmHash only.")
    if vocab_size is not None:
        dataset = dataset.take(vocab_size).apply(assert_cardinality(vocab_size))
    entries = DatasetInitializer(dataset)
    if default_value is None and entries.value_dtype.name in ("string", "bool"):
        raise ValueError(f"A table of {entries.value_dtype.name} needs a `default_value`.")
    default = -1 if default_value is None else default_value
    if not num_oov_buckets:
        return tables.StaticHashTable(entries, default, name)
    table = tables.StaticVocabularyTable(entries, num_oov_buckets, key_dtype, name)
    assert table._table is not None
    table._table.default_value = tables.lasting(default, dtypes.int64, "default_value")
    return table


def index_table_from_dataset(
    dataset: Any = None,
    num_oov_buckets: int = 0,
    vocab_size: Any = None,
    default_value: Any = -1,
    hasher_spec: Any = ("fasthash", None),
    key_dtype: Any = dtypes.string,
    name: str | None = None,
) -> Any:
    """Return a table from each element of a dataset to its place."""
    pairs = dataset.enumerate().map(lambda place, key: (key, place))
    options = num_oov_buckets, vocab_size, default_value, hasher_spec, key_dtype, name
    return table_from_dataset(pairs, *options)


def at(dataset: Dataset, index: Any) -> Any:
    """Return the element at `index`, by reading up to it."""
    index, size = integer(index, "index"), dataset._node.cardinality
    if isinstance(index, int) and (index < 0 or 0 <= size <= index):
        raise errors.OutOfRangeError(None, None, f"Index out of range [0, {size}): {index}")
    return dataset._step(selecting.Skip, index).take(1).get_single_element()


def pad_to_cardinality(cardinality: Any, mask_key: Any = "valid") -> Transformation:
    """Add dicts of zeros up to so many elements. `mask_key` is true in the real ones."""

    def pad(dataset: Dataset) -> Dataset:
        size, spec = dataset._node.cardinality, dataset.element_spec
        if not dataset._node.captures and not 0 <= size <= cardinality:
            raise ValueError(
                f"The dataset must have a known cardinality of at most {cardinality}, not {size}."
            )
        if not isinstance(spec, Mapping):
            raise ValueError("`pad_to_cardinality` requires its input dataset to be a dictionary.")
        zeros = nest.map_structure(lambda leaf: creation.zeros(leaf.shape, leaf.dtype), spec)
        filler = Dataset.from_tensors({**zeros, mask_key: False})
        real = dataset.map(lambda element: {**element, mask_key: True})
        return real.concatenate(filler.repeat(cardinality - dataset.cardinality()))

    return pad


def get_single_element(dataset: Dataset) -> Any:
    """Return `dataset.get_single_element()`."""
    return dataset.get_single_element()


def get_next_as_optional(iterator: Any) -> Any:
    """Return `iterator.get_next_as_optional()`."""
    return iterator.get_next_as_optional()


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
    return lambda dataset: dataset._step(selecting.Counted, count)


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


def prefetch_to_device(device: Any, buffer_size: Any = None) -> Transformation:
    """`prefetch`. The elements stay in the host's memory."""
    return lambda dataset: dataset.prefetch(buffer_size)


def copy_to_device(target_device: Any, source_device: Any = "/cpu:0") -> Transformation:
    """Nothing: the elements stay in the host's memory."""
    return lambda dataset: dataset


def parse_example_dataset(
    features: Any, num_parallel_calls: Any = 1, deterministic: bool | None = None
) -> Transformation:
    """Map `tf.io.parse_example` over batches of records."""
    from tfcompat._records.parsing import parse_example

    return lambda dataset: dataset.map(lambda records: parse_example(records, features))


def make_batched_features_dataset(
    file_pattern: Any,
    batch_size: Any,
    features: Any,
    reader: Any = None,
    label_key: str | None = None,
    reader_args: Sequence[Any] | None = None,
    num_epochs: Any = None,
    shuffle: bool = True,
    shuffle_buffer_size: Any = 10000,
    shuffle_seed: Any = None,
    prefetch_buffer_size: Any = None,
    reader_num_threads: Any = None,
    parser_num_threads: Any = None,
    sloppy_ordering: bool = False,
    drop_final_batch: bool = False,
) -> Dataset:
    """Batches of the parsed Examples in the files; with `label_key`, pairs of them and labels."""
    if label_key and label_key not in features:
        raise ValueError(f"`label_key` must be one of {list(features)}, not {label_key!r}.")
    records = Dataset.list_files(file_pattern, shuffle, shuffle_seed).interleave(
        lambda name: (reader or TFRecordDataset)(name, *(reader_args or ())),
        reader_num_threads or 1,
        num_parallel_calls=AUTOTUNE,
    )
    if isinstance(records.element_spec, tuple):
        records = records.map(lambda key, record: record)
    if shuffle:
        records = records.shuffle(shuffle_buffer_size, shuffle_seed)
    batches = records.repeat(num_epochs).batch(batch_size, drop_final_batch or num_epochs is None)
    batches = batches.apply(parse_example_dataset(features))
    if label_key:
        batches = batches.map(lambda parsed: (parsed, parsed.pop(label_key)))
    return batches.prefetch(prefetch_buffer_size)


def _write(node: Node, path: Array, kind: Array, *captured: Array) -> blocks.Row:
    from tfcompat._records import writer

    with writer.TFRecordWriter(path.item(), os.fsdecode(kind.item())) as file:
        for (record,) in blocks.raising(runs.read(element_ops.bound(node, captured))):
            file.write(record.item())
    return []


class TFRecordWriter:
    """Writes a dataset of scalar strings to a TFRecord file."""

    def __init__(self, filename: Any, compression_type: Any = None) -> None:
        self._filename, self._compression_type = filename, compression_type

    def write(self, dataset: Dataset) -> Any:
        """Replace the file with one that holds every element. In a graph, return the op."""
        from tfcompat._records.compression import TFRecordOptions

        spec = getattr(dataset, "element_spec", dataset)
        if not structure.is_scalar(spec, "string"):
            raise TypeError(f"Expected a dataset of scalar strings, but got {spec!r}.")
        kind = self._compression_type
        if not isinstance(kind, Tensor):
            kind = TFRecordOptions.get_compression_type_string(kind)
        inputs = [*map(recipes.file_names, (self._filename, kind)), *dataset._node.captures]
        return call_python(functools.partial(_write, dataset._node), inputs, []) or None
