"""Whether ops run at once or are added to a graph, and to which."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tfcompat._graph.graph import Graph
    from tfcompat._graph.session import Session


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
    effects = 0
    """How many eager ops have written, printed or called Python, so that code cannot run again."""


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


def graph_needed(message: str) -> RuntimeError:
    """The error of what works only in a graph. `tf.function` answers it by tracing."""
    error = RuntimeError(message)
    vars(error)["needs_graph"] = True
    return error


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
