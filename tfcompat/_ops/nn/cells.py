"""Recurrent cells that are one op each."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def _sigmoid(x: Array) -> Any:
    return 1 / (1 + np.exp(-x))


def _lstm(
    inputs: tuple[Array, ...], gates: str, forget_bias: float, clip: float, peeps: bool
) -> Any:
    """One step. `gates` gives the order of the input, cell, forget and output gates' weights."""
    x, cell, hidden, weights, peep_i, peep_f, peep_o, bias = inputs
    sums = np.split(np.concatenate([x, hidden], 1) @ weights + bias, 4, 1)
    i, c, f, o = (sums[gates.index(gate)] for gate in "icfo")
    i = _sigmoid(i + cell * peep_i if peeps else i)
    f = _sigmoid((f + cell * peep_f if peeps else f) + forget_bias)
    candidate = np.tanh(c)
    cell = i * candidate + f * cell
    cell = np.clip(cell, -clip, clip) if clip > 0 else cell
    o, squashed = _sigmoid(o + cell * peep_o if peeps else o), np.tanh(cell)
    return i, cell, f, o, candidate, squashed, o * squashed


@op("LSTMBlockCell", shape=lambda x, cell, *others: [cell.shape.with_rank(2)] * 7)
def _lstm_cell(*inputs: Array, forget_bias: float, cell_clip: float, use_peephole: bool) -> Any:
    return _lstm(inputs, "icfo", forget_bias, cell_clip, use_peephole)


def _sequence(
    length: Array, x: Array, cell: Array, hidden: Array, weights: Any, *attrs: Any
) -> Any:
    if x.ndim != 3 or not 0 <= rules.one(length, "seq_len_max") <= len(x):
        raise ValueError(f"seq_len_max is {length}, which does not fit x of shape {list(x.shape)}")
    results = np.zeros((7, len(x), *cell.shape), x.dtype)
    for step in range(int(length)):
        results[:, step] = _lstm((x[step], cell, hidden, *weights), *attrs)
        cell, hidden = results[1, step], results[6, step]
    return tuple(results)


def _sequence_shape(length: Tensor, x: Tensor, cell: Tensor, *others: Tensor) -> Any:
    return [x.shape.with_rank(3)[:2].concatenate(cell.shape.with_rank(2)[1:])] * 7


@op("BlockLSTM", shape=_sequence_shape)
def _block_lstm(*inputs: Array, forget_bias: float, cell_clip: float, use_peephole: bool) -> Any:
    length, x, cell, hidden, *weights = inputs
    return _sequence(length, x, cell, hidden, weights, "icfo", forget_bias, cell_clip, use_peephole)


@op("BlockLSTMV2", shape=_sequence_shape)
def _block_lstm_v2(*inputs: Array, cell_clip: float, use_peephole: bool) -> Any:
    length, x, cell, hidden, *weights = inputs
    return _sequence(length, x, cell, hidden, weights, "ifco", 0, cell_clip, use_peephole)


@op("GRUBlockCell", shape=lambda x, hidden, *others: [hidden.shape.with_rank(2)] * 4)
def _gru_cell(x: Array, hidden: Array, w_ru: Array, w_c: Array, b_ru: Array, b_c: Array) -> Any:
    reset, update = np.split(_sigmoid(np.concatenate([x, hidden], 1) @ w_ru + b_ru), 2, 1)
    candidate = np.tanh(np.concatenate([x, hidden * reset], 1) @ w_c + b_c)
    return reset, update, candidate, update * (hidden - candidate) + candidate
