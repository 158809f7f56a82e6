"""One worker's share of a pipeline, such that all the shares hold each element once."""

from __future__ import annotations

from tfcompat._data import inspecting
from tfcompat._data.nodes import Node, Share
from tfcompat._data.selecting import Shard, Take


def _agreement(last: Node) -> dict[Node, bool]:
    """For each node up to `last`, whether every worker is sure to get the same elements from it."""
    contents = inspecting.Contents(last)
    agreed: dict[Node, bool] = {}
    for node in contents.index:
        sure = node.is_repeatable and contents.only_computes(node)
        agreed[node] = node.is_stored or (sure and all(map(agreed.get, contents.needs[node])))
    return agreed


def split(last: Node, share: Share) -> tuple[Node, bool]:
    """A worker's share, and whether some of the work is left to the first worker alone.

    The split is made as early as it can be, so that no work is done twice. Where the workers may
    not agree on the elements at that point, the first gets them all.
    """
    agreed = _agreement(last)
    done: dict[tuple[Node, Share], Node | None] = {}  # None is left to the first worker.
    pending = [(last, share)]

    def part_of(node: Node, wanted: Share) -> Node:
        return done[node, wanted] or (Take(node.spec, node, 0) if share.worker else node)

    while pending:
        node, wanted = pending[-1]
        passed, part = node.pass_on(wanted), None
        if passed is not None:
            if missing := [(each, passed) for each in node.inputs if (each, passed) not in done]:
                pending += missing
                continue
            if any(done[each, passed] for each in node.inputs):
                part = node.on_share([part_of(each, passed) for each in node.inputs], wanted)
        elif agreed[node]:
            part = Shard(node.spec, node, *wanted[:2], wanted.run or 1, wanted.workers)
        done[pending.pop()] = part
    return part_of(last, share), None in done.values()
