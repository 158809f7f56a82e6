"""decode_csv: lines of delimited text as columns."""

from __future__ import annotations

import itertools
from typing import Any

from tfcompat._graph.apply import apply_all
from tfcompat._values.tensor import Tensor


def decode_csv(
    records: Any,
    record_defaults: Any,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    select_cols: Any = None,
    name: str | None = None,
) -> list[Tensor]:
    """Return a tensor for each column. Its default gives its dtype; an empty one requires a value.

    >>> [column.numpy().tolist() for column in decode_csv(["1,a", ",b"], [0, ""])]
    [[1, 0], [b'a', b'b']]
    """
    if select_cols is not None:
        select_cols = list(select_cols)
        if any(first >= second for first, second in itertools.pairwise([-1, *select_cols])):
            raise ValueError(f"select_cols must rise strictly, from 0 or more: {select_cols}.")
        if len(select_cols) != len(record_defaults):
            raise ValueError("select_cols and record_defaults must have the same length.")
    return apply_all(
        "DecodeCSV",
        records,
        list(record_defaults),
        field_delim=field_delim,
        use_quote_delim=use_quote_delim,
        na_value=na_value,
        select_cols=select_cols,
        name=name,
    )


def decode_csv_v1(
    records: Any,
    record_defaults: Any,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    name: str | None = None,
    na_value: str = "",
    select_cols: Any = None,
) -> list[Tensor]:
    """Like `tf.io.decode_csv`, with TensorFlow 1's order of arguments."""
    return decode_csv(
        records, record_defaults, field_delim, use_quote_delim, na_value, select_cols, name
    )
