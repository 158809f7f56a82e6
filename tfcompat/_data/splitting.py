"""One worker's share of a pipeline, such that all the shares hold each element once."""

from __future__ import annotations

from tfcompat._data import inspecting
from tfcompat._data.caching import Cache
from tfcompat._data.combining import Concatenate
from tfcompat._data.nodes import Node, Share
from tfcompat._data.selecting import Repeat, Shard, Take


def _agreement(last: Node) -> dict[Node, bool]:
    """For each node up to `last`, whether every worker is sure to get the same elements from it."""
    contents = inspecting.Contents(last)
    agreed: dict[Node, bool] = {}
    for node in contents.index:
        sure = node.is_repeatable and contents.only_computes(node)
        agreed[node] = node.is_stored or (sure and all(map(agreed.get, contents.needs[node])))
    return agreed


class _Rotation(Concatenate):
    forks = False


def _turns(node: Node, share: Share) -> list[Share]:
    """The shares of its input that a step reads, one after another.

    Without end, a worker with a small share would give those elements more often than others come.
    So each takes all the shares in turn, unless it would then have to cache them all.
    """
    endless = isinstance(node, Repeat) and node.count < 0
    if not endless or any(type(each) is Cache and not each.is_stored for each in node.upstream()):
        return [share]
    return [share._replace(worker=(share.worker + n) % share.workers) for n in range(share.workers)]


def split(last: Node, share: Share) -> tuple[Node, bool]:
    """A worker's share, and whether some of the work is left to the first worker alone.

    The split is made as early as it can be, so that no work is done twice. Where the workers may
    not agree on the elements at that point, the first gets them all.
    """
    agreed = _agreement(last)
    done: dict[tuple[Node, Share], Node | None] = {}  # None is left to the first worker.
    pending, alone = [(last, share)], False

    def part_of(node: Node, wanted: Share) -> Node:
        return done[node, wanted] or (Take(node.spec, node, 0) if share.worker else node)

    while pending:
        node, wanted = pending[-1]
        passed, part = node.pass_on(wanted), None
        if passed is not None:
            turns = [passed] if alone else _turns(node, passed)
            needed = [(each, turn) for each in node.inputs for turn in turns]
            if missing := [each for each in needed if each not in done]:
                pending += missing
                continue
            if len(turns) > 1:
                rotation = _Rotation(node.spec, [part_of(*each) for each in needed])
                part = node.on_share([rotation], wanted)
            elif any(done[each, passed] for each in node.inputs):
                part = node.on_share([part_of(each, passed) for each in node.inputs], wanted)
        elif agreed[node]:
            part = Shard(node.spec, node, *wanted[:2], wanted.run or 1, wanted.workers)
        done[pending.pop()], alone = part, alone or part is None
    return part_of(last, share), alone
