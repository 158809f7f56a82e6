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
    sums: Array, cell: Array, peepholes: Any, order: str, forget_bias: float, clip: float
) -> Any:
    """One step. `order` is that of the input, cell, forget and output gates in `sums`."""
    gates = sums.reshape(len(sums), 4, cell.shape[-1])
    i, c, f, o = (gates[:, order.index(gate)] for gate in "icfo")
    if peepholes:
        i, f = i + cell * peepholes[0], f + cell * peepholes[1]
    i, f, candidate = _sigmoid(i), _sigmoid(f + forget_bias), np.tanh(c)
    cell = i * candidate + f * cell
    cell = np.clip(cell, -clip, clip) if clip > 0 else cell
    o, squashed = _sigmoid(o + cell * peepholes[2] if peepholes else o), np.tanh(cell)
    return i, cell, f, o, candidate, squashed, o * squashed


@op("LSTMBlockCell", shape=lambda x, cell, *others: [cell.shape.with_rank(2)] * 7)
def _lstm_cell(*inputs: Array, forget_bias: float, cell_clip: float, use_peephole: bool) -> Any:
    x, cell, hidden, weights, *peepholes, bias = inputs
    sums = np.concatenate([x, hidden], 1) @ weights + bias
    return _lstm(sums, cell, use_peephole and peepholes, "icfo", forget_bias, cell_clip)


def _sequence(inputs: tuple[Array, ...], use_peephole: bool, *attrs: Any) -> Any:
    length, x, cell, hidden, weights, *peepholes, bias = inputs
    if x.ndim != 3 or not 0 <= rules.one(length, "seq_len_max") <= len(x):
        raise ValueError(f"seq_len_max is {length}, which does not fit x of shape {list(x.shape)}")
    results, depth = np.zeros((7, len(x), *cell.shape), x.dtype), x.shape[2]
    for step, given in enumerate(np.tensordot(x[: int(length)], weights[:depth], 1) + bias):
        sums = given + hidden @ weights[depth:]
        results[:, step] = _lstm(sums, cell, use_peephole and peepholes, *attrs)
        cell, hidden = results[1, step], results[6, step]
    return tuple(results)


def _sequence_shape(length: Tensor, x: Tensor, cell: Tensor, *others: Tensor) -> Any:
    return [x.shape.with_rank(3)[:2].concatenate(cell.shape.with_rank(2)[1:])] * 7


@op("BlockLSTM", shape=_sequence_shape)
def _block_lstm(*inputs: Array, forget_bias: float, cell_clip: float, use_peephole: bool) -> Any:
    return _sequence(inputs, use_peephole, "icfo", forget_bias, cell_clip)


@op("BlockLSTMV2", shape=_sequence_shape)
def _block_lstm_v2(*inputs: Array, cell_clip: float, use_peephole: bool) -> Any:
    return _sequence(inputs, use_peephole, "ifco", 0, cell_clip)


@op("GRUBlockCell", shape=lambda x, hidden, *others: [hidden.shape.with_rank(2)] * 4)
def _gru_cell(x: Array, hidden: Array, w_ru: Array, w_c: Array, b_ru: Array, b_c: Array) -> Any:
    reset, update = np.split(_sigmoid(np.concatenate([x, hidden], 1) @ w_ru + b_ru), 2, 1)
    candidate = np.tanh(np.concatenate([x, hidden * reset], 1) @ w_c + b_c)
    return reset, update, candidate, update * (hidden - candidate) + candidate
