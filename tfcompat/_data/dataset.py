"""tf.data.Dataset: TensorFlow's signatures over the nodes."""

from __future__ import annotations

import functools
import os
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

from tfcompat import errors
from tfcompat._api.control import checks
from tfcompat._data import (
    batching,
    blocks,
    caching,
    combining,
    element_ops,
    folding,
    graph_iterators,
    iterators,
    loader,
    padding,
    recipes,
    runs,
    sampling,
    selecting,
    shuffling,
    sources,
    structure,
    tracing,
    transforms,
    unbatching,
)
from tfcompat._data.nodes import (
    AUTOTUNE,
    INFINITE,
    UNKNOWN,
    Held,
    Node,
    Restructured,
    array_of,
    integer,
)
from tfcompat._data.options import Options
from tfcompat._files import system
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._values import dtypes, nest
from tfcompat._values.specs import CompositeTensor, TensorSpec, TypeSpec
from tfcompat._values.tensor import EagerTensor, Tensor

_INT64 = TensorSpec((), dtypes.int64)


def _optional(value: Any, name: str, default: int | None = None) -> Any:
    return default if value is None else integer(value, name)


class Dataset(CompositeTensor):
    """A sequence of elements, each a nest of tensors, that is computed as it is read.

    Elements always come in a fixed order, so `deterministic` has no effect; nor has `name`.

    >>> [batch.tolist() for batch in Dataset.range(5).batch(2).as_numpy_iterator()]
    [[0, 1], [2, 3], [4]]
    """

    def __init__(self, node: Node | Tensor, *inputs: Dataset) -> None:
        if isinstance(node, Tensor):  # A subclass has passed a dataset's variant tensor.
            node = Dataset._from_handle(self.element_spec, node)._node
        self._node: Node = node
        given = [dataset._options for dataset in inputs if dataset._options is not None]
        self._options: Options | None = functools.reduce(Options.merge, given) if given else None

    def __getstate__(self) -> dict[str, Any]:
        return {"_upstream": self._node.upstream(), **vars(self)}  # So that pickle stays shallow.

    @property
    def __class__(self) -> type:
        # `isinstance` reads this, so a DataLoader's check works whichever was imported first.
        loader.register(Dataset)
        return type(self)

    @__class__.setter
    def __class__(self, cls: type) -> None:
        vars(object)["__class__"].__set__(self, cls)

    def _step(self, step: Callable[..., Node], *arguments: Any) -> Dataset:
        """This dataset after a step that keeps its spec."""
        return Dataset(step(self.element_spec, self._node, *arguments), self)

    def _trace(self, function: Any) -> tracing.Function:
        return tracing.trace(function, self.element_spec)

    # Sources

    @staticmethod
    def from_tensors(tensors: Any, name: str | None = None) -> Dataset:
        """A dataset of one element."""
        return Dataset(recipes.single(tensors))

    @staticmethod
    def from_tensor_slices(tensors: Any, name: str | None = None) -> Dataset:
        """A dataset of the slices of a nest of tensors along their first dimension."""
        if isinstance(tensors, list) and tensors and all(isinstance(t, Dataset) for t in tensors):
            return Dataset(recipes.chain([recipes.single(dataset) for dataset in tensors]))
        return Dataset(unbatching.unbatch(recipes.single(tensors)))

    @staticmethod
    def from_generator(
        generator: Any,
        output_types: Any = None,
        output_shapes: Any = None,
        args: Any = None,
        output_signature: Any = None,
        name: str | None = None,
    ) -> Dataset:
        """A dataset of what `generator(*args)` yields. It is called anew for each pass."""
        spec = recipes.generator_spec(generator, output_types, output_shapes, output_signature)
        arguments = [array_of(convert_to_tensor(each)) for each in (() if args is None else args)]
        return Dataset(sources.Generated(spec, generator, arguments))

    @staticmethod
    def range(*args: Any, **kwargs: Any) -> Dataset:
        """A dataset of integers, as Python's `range`. The keywords are `output_type` and `name`."""
        if not 1 <= len(args) <= 3:
            raise ValueError(f"Dataset.range takes between 1 and 3 arguments, not {len(args)}.")
        if unknown := set(kwargs) - {"output_type", "name"}:
            raise TypeError(f"Unknown keyword arguments: {', '.join(sorted(unknown))}.")
        bounds = [integer(bound, "args") for bound in ((0, *args) if len(args) == 1 else args)]
        spec = TensorSpec((), kwargs.get("output_type", dtypes.int64))
        return Dataset(sources.Range(spec, *[*bounds, 1][:3]))

    @staticmethod
    def counter(
        start: Any = 0, step: Any = 1, dtype: Any = dtypes.int64, name: str | None = None
    ) -> Dataset:
        """A dataset that counts for ever."""
        spec = TensorSpec((), dtype)
        return Dataset(sources.Range(spec, integer(start, "start"), None, integer(step, "step")))

    @staticmethod
    def random(
        seed: Any = None, rerandomize_each_iteration: bool | None = None, name: str | None = None
    ) -> Dataset:
        """A dataset of random int64 numbers below 2**32, without end."""
        draws = shuffling.Seed.of(seed, bool(rerandomize_each_iteration))
        return Dataset(shuffling.Random(_INT64, draws))

    @staticmethod
    def list_files(
        file_pattern: Any, shuffle: bool | None = None, seed: Any = None, name: str | None = None
    ) -> Dataset:
        """The names of the files that match a pattern, or any of a list; shuffled by default."""
        names = Dataset.from_tensor_slices(recipes.matching_files(file_pattern))
        return names.shuffle(UNKNOWN, seed) if shuffle or shuffle is None else names

    @staticmethod
    def zip(*args: Any, datasets: Any = None, name: str | None = None) -> Dataset:
        """Nests of the elements of a nest of datasets, until the shortest ends."""
        if bool(args) == (datasets is not None):
            raise TypeError("Pass the datasets either as arguments or as `datasets`.")
        given = datasets if not args else args[0] if len(args) == 1 else args
        spec = structure.map_leaves(lambda leaf: _checked(leaf).element_spec, given)
        flat = nest.flatten(given)
        return Dataset(combining.Zip(spec, [dataset._node for dataset in flat]), *flat)

    @staticmethod
    def sample_from_datasets(
        datasets: Sequence[Dataset],
        weights: Any = None,
        seed: Any = None,
        stop_on_empty_dataset: bool = False,
        rerandomize_each_iteration: bool | None = None,
    ) -> Dataset:
        """Take each element from one of `datasets`, drawn at random by `weights`."""
        recipes.common_spec([_checked(dataset)._node for dataset in datasets])
        if not isinstance(weights, Dataset):
            datasets, logits = sampling.with_weight(datasets, weights)
            if len(datasets) == 1:
                return datasets[0]
        draws = shuffling.Seed.of(seed, bool(rerandomize_each_iteration))
        keys = Dataset(shuffling.Random(TensorSpec([2], dtypes.int64), draws))
        if isinstance(weights, Dataset):
            choices = Dataset.zip(weights.map(sampling.logits_of), keys).map(sampling.choice)
        else:
            choices = keys.map(functools.partial(sampling.choice, logits))
        return Dataset.choose_from_datasets(datasets, choices, stop_on_empty_dataset)

    @staticmethod
    def choose_from_datasets(
        datasets: Sequence[Dataset], choice_dataset: Dataset, stop_on_empty_dataset: bool = True
    ) -> Dataset:
        """Take each element from the one of `datasets` whose index `choice_dataset` gives."""
        if not structure.is_scalar(_checked(choice_dataset).element_spec, "int64"):
            raise TypeError(f"Expected choices of scalar int64, not {choice_dataset.element_spec}.")
        nodes = [_checked(dataset)._node for dataset in datasets]
        spec, choices = recipes.common_spec(nodes), choice_dataset._node
        return Dataset(combining.Choose(spec, choices, nodes, stop_on_empty_dataset), *datasets)

    # Functions of the elements

    def map(
        self,
        map_func: Any,
        num_parallel_calls: Any = None,
        deterministic: bool | None = None,
        synchronous: bool | None = None,
        use_unbounded_threadpool: bool = False,
        name: str | None = None,
    ) -> Dataset:
        """Apply a function to each element. It is traced once, and runs on many at a time."""
        function = self._trace(map_func)
        if not structure.part_specs(function.spec):
            raise errors.InvalidArgumentError(None, None, "`map_func` must return a tensor.")
        calls = _optional(num_parallel_calls, "num_parallel_calls")
        return Dataset(transforms.Map(function.spec, self._node, function, calls), self)

    def filter(self, predicate: Any, name: str | None = None) -> Dataset:
        """Keep the elements for which `predicate` is true."""
        function = transforms.checked_predicate(self._trace(predicate))
        return self._step(transforms.Filter, function)

    def take_while(self, predicate: Any, name: str | None = None) -> Dataset:
        """End before the first element for which `predicate` is false."""
        function = transforms.checked_predicate(self._trace(predicate))
        return self._step(transforms.TakeWhile, function)

    def flat_map(self, map_func: Any, name: str | None = None) -> Dataset:
        """The elements of the datasets that `map_func` returns, one dataset after another."""
        return self.interleave(map_func, cycle_length=1)

    def interleave(
        self,
        map_func: Any,
        cycle_length: Any = None,
        block_length: Any = None,
        num_parallel_calls: Any = None,
        deterministic: bool | None = None,
        name: str | None = None,
    ) -> Dataset:
        """Take `block_length` elements in turn from `cycle_length` of `map_func`'s datasets."""
        node = recipes.interleave(
            Dataset.map(self, map_func)._node,
            _optional(cycle_length, "cycle_length", AUTOTUNE),
            _optional(block_length, "block_length", 1),
            _optional(num_parallel_calls, "num_parallel_calls"),
        )
        return Dataset(node, self)

    def scan(self, initial_state: Any, scan_func: Any, name: str | None = None) -> Dataset:
        """Like `map`, with a state: `scan_func(state, element)` returns the next of both."""
        return Dataset(folding.scan(self._node, initial_state, scan_func), self)

    def reduce(self, initial_state: Any, reduce_func: Any, name: str | None = None) -> Any:
        """Return the last state, where `reduce_func(state, element)` returns the next."""
        node = folding.scan(self._node, initial_state, reduce_func, reducing=True)
        return element_ops.from_node(node.state_spec, folding.final_state, node)

    def apply(self, transformation_func: Callable[[Dataset], Dataset]) -> Dataset:
        """Return `transformation_func(self)`."""
        return _checked(transformation_func(self))

    # Batches and windows

    def batch(
        self,
        batch_size: Any,
        drop_remainder: bool = False,
        num_parallel_calls: Any = None,
        deterministic: bool | None = None,
        name: str | None = None,
    ) -> Dataset:
        """Stack consecutive elements along a new first dimension."""
        return Dataset(recipes.batch(self._node, batch_size, drop_remainder), self)

    def ragged_batch(
        self,
        batch_size: Any,
        drop_remainder: bool = False,
        row_splits_dtype: Any = dtypes.int64,
        name: str | None = None,
    ) -> Dataset:
        """Like `batch`, but tensors whose shape is not fully known are batched as ragged ones."""
        dtype = dtypes.as_dtype(row_splits_dtype)
        return Dataset(recipes.batch(self._node, batch_size, drop_remainder, dtype), self)

    def padded_batch(
        self,
        batch_size: Any,
        padded_shapes: Any = None,
        padding_values: Any = None,
        drop_remainder: bool = False,
        name: str | None = None,
    ) -> Dataset:
        """Like `batch`, padding to `padded_shapes`, where None stands for the batch's largest."""
        length, drop = integer(batch_size, "batch_size"), bool(drop_remainder)
        node = padding.padded_batch(self._node, length, padded_shapes, padding_values, drop)
        return Dataset(node, self)

    def unbatch(self, name: str | None = None) -> Dataset:
        """Split each element along its first dimension."""
        return Dataset(unbatching.unbatch(self._node), self)

    def rebatch(
        self, batch_size: Any, drop_remainder: bool = False, name: str | None = None
    ) -> Dataset:
        """Like `unbatch().batch(batch_size)`. Several sizes are taken in turn."""
        rows = unbatching.unbatch(self._node)
        node = batching.rebatch(rows, self.element_spec, batch_size, bool(drop_remainder))
        return Dataset(node, self)

    def sparse_batch(self, batch_size: Any, row_shape: Any, name: str | None = None) -> Dataset:
        """Stack consecutive tensors, whose shapes may differ, into a sparse one."""
        length = integer(batch_size, "batch_size")
        return Dataset(batching.sparse_batch(self._node, length, row_shape), self)

    def window(
        self,
        size: Any,
        shift: Any = None,
        stride: Any = 1,
        drop_remainder: bool = False,
        name: str | None = None,
    ) -> Dataset:
        """Datasets of `size` elements that are `stride` apart, one for each `shift` elements."""
        size, stride = integer(size, "size"), integer(stride, "stride")
        spec, shift = combining.window_spec(self.element_spec), _optional(shift, "shift", size)
        node = combining.Window(spec, self._node, size, shift, stride, bool(drop_remainder))
        return Dataset(node, self)

    def group_by_window(
        self,
        key_func: Any,
        reduce_func: Any,
        window_size: Any = None,
        window_size_func: Any = None,
        name: str | None = None,
    ) -> Dataset:
        """The elements of `reduce_func(key, dataset)`, for windows of elements with one key."""
        node = recipes.groups(self._node, key_func, window_size, window_size_func)
        return Dataset(node, self).flat_map(reduce_func)

    def bucket_by_sequence_length(
        self,
        element_length_func: Any,
        bucket_boundaries: Sequence[int],
        bucket_batch_sizes: Sequence[int],
        padded_shapes: Any = None,
        padding_values: Any = None,
        pad_to_bucket_boundary: bool = False,
        no_padding: bool = False,
        drop_remainder: bool = False,
        name: str | None = None,
    ) -> Dataset:
        """Padded batches of elements of similar length."""
        buckets = recipes.Buckets(element_length_func, bucket_boundaries, bucket_batch_sizes)

        def batch(key: Tensor, window: Dataset) -> Dataset:
            if no_padding:
                return window.batch(buckets.batch_size(key), drop_remainder)
            shapes = padded_shapes
            if pad_to_bucket_boundary:
                shapes = buckets.shapes(key, window.element_spec, shapes)
            size = buckets.batch_size(key)
            return window.padded_batch(size, shapes, padding_values, drop_remainder)

        return self.group_by_window(buckets.key, batch, window_size_func=buckets.batch_size)

    # Order and number

    def shuffle(
        self,
        buffer_size: Any,
        seed: Any = None,
        reshuffle_each_iteration: bool | None = True,
        name: str | None = None,
    ) -> Dataset:
        """Draw each element at random from a buffer of the next `buffer_size`."""
        renewed = reshuffle_each_iteration is None or bool(reshuffle_each_iteration)
        draws = shuffling.Seed.of(seed, renewed)
        return self._step(shuffling.Shuffle, integer(buffer_size, "buffer_size"), draws)

    def repeat(self, count: Any = None, name: str | None = None) -> Dataset:
        """Go through the elements `count` times, or for ever."""
        return self._step(selecting.Repeat, _optional(count, "count", -1))

    def take(self, count: Any, name: str | None = None) -> Dataset:
        """The first `count` elements; all, if it is negative."""
        return self._step(selecting.Take, integer(count, "count"))

    def skip(self, count: Any, name: str | None = None) -> Dataset:
        """All but the first `count` elements; none, if it is negative."""
        return self._step(selecting.Skip, integer(count, "count"))

    def shard(self, num_shards: Any, index: Any, name: str | None = None) -> Dataset:
        """Every `num_shards`th element, from the one at `index`."""
        return self._step(
            selecting.Shard, integer(num_shards, "num_shards"), integer(index, "index")
        )

    def enumerate(self, start: Any = 0, name: str | None = None) -> Dataset:
        """Pairs of a count and an element."""
        return Dataset.zip(Dataset.counter(start), self)

    def concatenate(self, dataset: Dataset, name: str | None = None) -> Dataset:
        """These elements, and then those of `dataset`."""
        return Dataset(recipes.chain([self._node, _checked(dataset)._node]), self, dataset)

    def unique(self, name: str | None = None) -> Dataset:
        """Drop the elements that have come before. It remembers all that it has seen."""
        spec = self.element_spec
        if not isinstance(spec, TensorSpec) or spec.dtype.name not in ("int32", "int64", "string"):
            raise TypeError(f"unique takes elements of one int32, int64 or string tensor: {spec}.")
        return self._step(selecting.Unique)

    def ignore_errors(self, log_warning: bool = False, name: str | None = None) -> Dataset:
        """Drop the elements that fail. A damaged file is dropped from the damage to its end."""
        return self._step(selecting.IgnoreErrors, log_warning)

    def rejection_resample(
        self,
        class_func: Any,
        target_dist: Any,
        initial_dist: Any = None,
        seed: int | None = None,
        name: str | None = None,
    ) -> Dataset:
        """Pairs of a class and an element, drawn so that the classes follow `target_dist`."""
        plain = Dataset(self._node, self)
        resampled: Dataset = sampling.resample(plain, class_func, target_dist, initial_dist, seed)
        return resampled

    # Keeping

    def save(
        self,
        path: Any,
        compression: str | None = None,
        shard_func: Any = None,
        checkpoint_args: Any = None,
    ) -> None:
        """Write the elements to a folder, which keeps its earlier dataset until that has ended."""
        from tfcompat._data import stored

        if checkpoint_args:
            raise NotImplementedError("tfcompat cannot resume a save; omit `checkpoint_args`.")
        self._check_readable("Dataset.save")
        pairs, kind = self._with_shards(shard_func), stored.compression_of(compression)
        with stored.writing(system.as_path(path), self.element_spec, kind) as add:
            for block in blocks.checked(runs.read(pairs)):
                add(block)

    def _with_shards(self, shard_func: Any) -> Node:
        """Pairs of a shard's number and an element."""
        if shard_func is None:
            return Dataset.zip(Dataset.counter(0, 0), self)._node
        function = self._trace(shard_func)
        if not any(structure.is_scalar(function.spec, kind) for kind in ("int32", "int64")):
            raise TypeError(f"`shard_func` must return a scalar integer, not {function.spec}.")
        return combining.Keyed((function.spec, self.element_spec), self._node, function)

    @staticmethod
    def load(
        path: Any,
        element_spec: Any = None,
        compression: str | None = None,
        reader_func: Any = None,
        wait: bool = False,
    ) -> Dataset:
        """What `save` wrote. `reader_func` makes it of a dataset of the shards' datasets."""
        from tfcompat._data import stored

        path = system.as_path(path)
        while wait and stored.metadata(path) is None:
            time.sleep(1)
        shards, count = stored.load(path, element_spec, stored.compression_of(compression))
        elements = Dataset(_of_shards(reader_func, shards))
        return elements._step(selecting.Counted, count, reader_func is None)

    def snapshot(
        self,
        path: Any,
        compression: str | None = "AUTO",
        reader_func: Any = None,
        shard_func: Any = None,
        name: str | None = None,
    ) -> Dataset:
        """Like `cache(filename)`, but a pipeline that has changed gets a folder of its own."""
        from tfcompat._data import snapshots, stored

        where, kind = array_of(recipes.file_names(path)), stored.compression_of(compression)
        pairs, read = self._with_shards(shard_func), functools.partial(_of_shards, reader_func)
        return Dataset(snapshots.Snapshot(self.element_spec, pairs, where, kind, read), self)

    def fingerprint(self) -> Any:
        """Return a hash of the pipeline as a uint64. It is not the number that TensorFlow gives."""
        from tfcompat._data import snapshots

        return element_ops.from_node(TensorSpec((), dtypes.uint64), snapshots.as_row, self._node)

    def cache(self, filename: Any = "", name: str | None = None) -> Dataset:
        """Keep the elements in memory, or in files, from the first pass that reaches the end."""
        if isinstance(filename, Tensor) or filename:
            from tfcompat._data.file_cache import FileCache

            return self._step(FileCache, array_of(recipes.file_names(filename)))
        return self._step(caching.Cache)

    def prefetch(self, buffer_size: Any, name: str | None = None) -> Dataset:
        """Prepare about `buffer_size` elements ahead, in a thread."""
        return self._step(caching.Prefetch, _optional(buffer_size, "buffer_size", AUTOTUNE))

    def with_options(self, options: Options, name: str | None = None) -> Dataset:
        """Attach settings, which hold for the whole pipeline."""
        dataset = Dataset(self._node, self)
        dataset._options = self.options().merge(options)
        return dataset

    def options(self) -> Options:
        """Return a copy of the pipeline's settings."""
        return Options().merge(self._options or Options())

    # Reading

    @property
    def element_spec(self) -> Any:
        """The nest of the specs of an element's tensors."""
        return self._node.spec

    def cardinality(self) -> Any:
        """Return the number of elements, INFINITE_CARDINALITY or UNKNOWN_CARDINALITY."""
        return element_ops.from_node(_INT64, folding.cardinality, self._node, stateful=False)

    def get_single_element(self, name: str | None = None) -> Any:
        """Return the element of a dataset that has exactly one."""
        return element_ops.from_node(self.element_spec, folding.only_element, self._node)

    def _check_readable(self, action: str) -> None:
        if state.graph is not None and state.graph.building_function:
            raise RuntimeError(f"{action} is not supported while tracing a function.")
        if state.graph is not None or self._node.captures:
            raise RuntimeError(
                f"{action} needs eager execution. In a graph, use "
                "tf.compat.v1.data.make_one_shot_iterator."
            )

    def _graph_iterator(self) -> graph_iterators.GraphIterator:
        """What a traced `for` loop reads."""
        return graph_iterators.in_function(self._node)

    def _graph_length(self) -> Any:
        """What `len` gives in a traced function."""
        length = self.cardinality()
        checks.Assert(length >= 0, ["len() needs a dataset whose length is finite and known"])
        return length

    def __iter__(self) -> Any:
        if state.graph is not None and state.graph.building_function:
            return self._graph_iterator()
        self._check_readable("Iterating over a dataset")
        if loader.is_loader(sys._getframe(1)):  # It collates NumPy values.
            return loader.collatable(self.as_numpy_iterator())
        return iterators.Iterator(*loader.plan(self))

    def as_numpy_iterator(self) -> iterators.NumpyIterator:
        """Iterate over the elements as NumPy values of the caller's own."""
        self._check_readable("as_numpy_iterator()")
        if any(isinstance(leaf, structure.DatasetSpec) for leaf, _ in self._node.leaves):
            raise TypeError("A dataset of datasets has no NumPy form; use flat_map first.")
        return iterators.NumpyIterator(*loader.plan(self))

    def __len__(self) -> int:
        if self._node.captures:
            raise errors.OperatorNotAllowedInGraphError("In a graph, use dataset.cardinality().")
        size = self._node.cardinality
        if size < 0:
            raise TypeError(
                f"The dataset's length is {'infinite' if size == INFINITE else 'unknown'}."
            )
        return size

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        name = type(self).__name__
        if type(self) is Dataset:
            name = f"_{self._node.title}Dataset".replace("_Cache", "Cache")
        elif type(self).__module__.startswith("tfcompat."):
            name += "V2"
        return f"<{name} element_spec={self.element_spec}>"

    # TensorFlow 1

    make_one_shot_iterator = graph_iterators.make_one_shot_iterator
    make_initializable_iterator = graph_iterators.make_initializable_iterator
    output_types = property(graph_iterators.get_output_types)
    output_shapes = property(graph_iterators.get_output_shapes)
    output_classes = property(graph_iterators.get_output_classes)

    # As an element of another dataset

    @property
    def _type_spec(self) -> TypeSpec:
        return structure.DatasetSpec(self.element_spec)

    @property
    def _components(self) -> list[Tensor]:
        node, variant = self._node, TensorSpec((), dtypes.variant)
        # One with seeds gets new ones each time that its function runs.
        return [element_ops.from_node(variant, folding.handle, node, stateful=node.draws)]

    @staticmethod
    def _from_handle(spec: Any, handle: Tensor) -> Dataset:
        if not isinstance(handle, EagerTensor):
            return Dataset(Held(spec, handle))
        node = handle.numpy()
        same = node.spec is spec or structure.merged(spec, node.spec) is not None
        return Dataset(node if same else Restructured(spec, node))

    # For subclasses that were written against TensorFlow's own

    _variant_tensor = property(lambda self: self._components[0])

    @property
    def _flat_structure(self) -> dict[str, Any]:
        parts = structure.part_specs(self.element_spec)
        return {"output_types": [p.dtype for p in parts], "output_shapes": [p.shape for p in parts]}


def _checked(value: Any) -> Dataset:
    if not isinstance(value, Dataset):
        hint = " Use a tuple, not a list." if isinstance(value, list) else ""
        raise TypeError(f"Expected a tf.data.Dataset, but got {type(value).__name__}.{hint}")
    return value


def _of_shards(reader_func: Any, shards: Node) -> Node:
    """As in TensorFlow, the default order depends on the cores, if there are more shards."""
    if reader_func is not None:
        return _checked(reader_func(Dataset(shards)))._node
    return recipes.interleave(shards, os.cpu_count() or 1, 1, AUTOTUNE)


structure.DatasetSpec._value_type = Dataset
