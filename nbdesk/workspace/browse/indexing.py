"""Bringing the search index up to date: on threads, or where much mail is waiting, on worker processes."""

from concurrent.futures import BrokenExecutor

from nbdesk.store.store import Store
from nbdesk.store.turns import turn
from nbdesk.task import Task
from nbdesk.workspace.parsing.loky_pool import LokyPool

# Threads wait for each other in SQLite's allocator. From so many messages on, that costs more than starting processes.
MANY_MESSAGES = 20_000


def catch_up(store: Store, task: Task) -> None:
    if store.search.backlog() >= MANY_MESSAGES:
        with turn(store.folder, "indexing", task):
            if store.search.backlog() >= MANY_MESSAGES:  # unless it was done during the wait
                _index_on_workers(store, task)
    store.search.catch_up(task)


def _index_on_workers(store: Store, task: Task) -> None:
    """They are not forked, since SQLite's open connections must not be carried across a fork."""
    pool, has_work_left = LokyPool(), True
    try:
        store.search.catch_up_elsewhere(pool.submit, task)
        has_work_left = False
    except BrokenExecutor:  # This process does the rest itself.
        pass
    finally:
        pool.close(has_work_left)
