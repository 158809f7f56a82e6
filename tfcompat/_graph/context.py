"""Whether ops run at once or are added to a graph, and to which."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import Any, TypeAlias

# Their modules are built on this one.
Graph: TypeAlias = Any
Session: TypeAlias = Any


class State(threading.local):
    """What this thread's `with` blocks have set. Class attributes are the process's defaults."""

    graph: Graph | None = None
    """The graph that ops are added to; None when they run eagerly."""
    session: Session | None = None
    eager_scope = ""
    """The name scope outside graphs, which prefixes the tags of summaries."""
    seed: int | None = None
    """The seed of eager ops, and of the functions that are traced outside graphs."""
    seedings = 0
    """How often it was set. Each time, the random ops of concrete functions start over."""
    called: dict[Any, None] | None = None
    """The traced functions that have been called since `tf.summary.trace_on`, while it lasts."""
    converting = True
    """Whether AutoGraph converts the functions that are traced."""


state = State()


@contextlib.contextmanager
def building(graph: Graph | None) -> Iterator[None]:
    """Add the block's ops to `graph`, or with None run them at once."""
    own = vars(state)
    outer = {"graph": own["graph"]} if "graph" in own else {}
    state.graph = graph
    try:
        yield
    finally:
        own.pop("graph", None)  # Uncovers the process's default.
        own.update(outer)


def executing_eagerly() -> bool:
    """Whether ops run at once, rather than being added to a graph."""
    return state.graph is None


def get_default_session() -> Session | None:
    """Return the session of the innermost `with` block, if there is one."""
    return state.session


def session_for(graph: Graph, session: Session | None) -> Session:
    """`session`, or else the default one. It must run `graph`."""
    session = session or state.session
    if session is None:
        raise ValueError(
            "No default session is registered; pass `session`, or use `with session:`."
        )
    if session.graph is not graph:
        raise ValueError("The session runs another graph.")
    return session
