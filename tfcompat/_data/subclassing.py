"""What libraries take from `tensorflow.python` to write their own kinds of dataset."""

from __future__ import annotations

from typing import Any

from tfcompat._data.dataset import Dataset
from tfcompat._data.experimental import from_variant, get_structure, to_variant
from tfcompat._data.nodes import AUTOTUNE, INFINITE, UNKNOWN
from tfcompat._data.structure import DatasetSpec
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import TensorSpec

__all__ = ["AUTOTUNE", "INFINITE", "UNKNOWN", "Dataset", "DatasetSpec", "get_structure"]

DatasetV1 = DatasetV2 = Dataset


class DatasetSource(Dataset):
    pass


class UnaryDataset(Dataset):
    def __init__(self, input_dataset: Dataset, variant_tensor: Any) -> None:
        self._input_dataset = input_dataset
        super().__init__(variant_tensor, input_dataset)


class UnaryUnchangedStructureDataset(UnaryDataset):
    @property
    def element_spec(self) -> Any:
        return self._input_dataset.element_spec


def sliding_window_dataset(
    input_dataset: Any,
    window_size: Any,
    window_shift: Any,
    window_stride: Any,
    output_types: Any,
    output_shapes: Any,
    drop_remainder: bool = True,
    name: str | None = None,
) -> Any:
    """Each window of a dataset's elements as a batch."""
    pairs = zip(output_shapes, output_types, strict=True)
    spec = tuple(TensorSpec(TensorShape(shape)[1:], dtype) for shape, dtype in pairs)
    rows = from_variant(input_dataset, spec)
    windows = rows.window(window_size, window_shift, window_stride, drop_remainder)
    return to_variant(windows.flat_map(lambda *parts: Dataset.zip(parts).batch(window_size)))
