"""`tf.io` with TensorFlow 1's order of arguments."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._api.parsing.csv import decode_csv_v1 as decode_csv
from tfcompat._api.parsing.raw_bytes import decode_raw_v1 as decode_raw
from tfcompat._api.v1.sparse import serialize_many_sparse, serialize_sparse
from tfcompat._records.parsing import parse_example_v1 as parse_example
from tfcompat._records.parsing import parse_single_example_v1 as parse_single_example

__all__ = [
    "decode_csv",
    "decode_raw",
    "parse_example",
    "parse_single_example",
    "serialize_many_sparse",
    "serialize_sparse",
]

if TYPE_CHECKING:
    from tfcompat.io import *  # type: ignore[assignment]  # noqa: F403

_namespace.extend(__name__, "tfcompat.io")
