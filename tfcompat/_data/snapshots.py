"""`Dataset.snapshot`: a cache in the format of `Dataset.save`, named after its pipeline."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfcompat._data import blocks, inspecting, runs, stored
from tfcompat._data.blocks import Block, Stream
from tfcompat._data.nodes import Node, Step
from tfcompat._data.runs import Run
from tfcompat._data.selecting import Skip
from tfcompat._files import gfile, system
from tfcompat.errors import OpError


def fingerprint(node: Node) -> int:
    return int.from_bytes(inspecting.Contents(node).digest(with_state=True)[:8], "little")


def as_row(node: Node) -> blocks.Row:
    return [np.array(fingerprint(node), np.uint64)]


def _without_shard(item: Block | OpError) -> Block | OpError:
    return Block(item.count, item.columns[1:]) if isinstance(item, Block) else item


@dataclass(eq=False)
class Snapshot(Step):
    """`source` gives pairs of a shard's number and an element."""

    path: Any
    compression: str
    read: Callable[[Node], Node]
    """Makes the elements of a dataset of shards."""
    is_repeatable = False

    def size(self) -> int:
        return self.source.cardinality

    def start(self, run: Run) -> Sequence[Node]:
        return []

    def why_not_resumable(self, run: Run) -> str | None:
        return "its snapshot is read at random" if run.saved and run.saved.random else None

    def stream(self, run: Run) -> Stream:
        resumed, at = run.saved is not None, run.state(done=0, run_id=None, random=False)
        key = str(fingerprint(self.source))
        folder = gfile.join(system.as_path(self.path.item()), key + self.compression.lower())
        failures: list[OpError] = []
        try:
            if not resumed and (found := stored.metadata(folder)):
                at.run_id = found.run_id
            if at.run_id:
                node = self.read(stored.shards(folder, at.run_id, self.spec, self.compression))
                at.random = node.draws
                for item in runs.read(Skip(node.spec, node, at.done)):
                    at.done += getattr(item, "count", 0)
                    yield item
                return
            if not resumed:
                with stored.writing(folder, self.spec, self.compression, key) as add:
                    for item in run.read(self.source):
                        if isinstance(item, OpError):
                            raise blocks.Failed(item)
                        add(item)
                        yield _without_shard(item)
        except blocks.Failed as failed:
            failures += failed.args
        except OpError as error:
            run.end()
            failures.append(blocks.detached(error))
        rest = () if run.ended else run.read(self.source)  # Of a pass that cannot be kept.
        yield from map(_without_shard, itertools.chain(failures, rest))
