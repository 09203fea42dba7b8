"""Answering the browser's requests."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ..errors import OptionError, TreeWidgetError
from ..parallel import Cancelled, Job
from ..workbench import edits
from ..workbench.edits import State
from ..workbench.script import Call
from ..workbench.waiting import TICK_SECONDS, in_background, stage_of
from .protocol import Edits, Queries, offers, to_json

if TYPE_CHECKING:
    from .explorer import TreeExplorer

Reply = Callable[..., None]

_LONG_EDITS = ("grow", "configure")
_OWN_METHODS = ("undo", "redo", "store", "restore", "recover")
_log = logging.getLogger("treewidget")


class Clicks:
    def __init__(self, explorer: "TreeExplorer") -> None:
        self._explorer = explorer
        self._running: tuple[Job, asyncio.Task[None]] | None = None

    def receive(self, _: object, message: Any, buffers: object) -> None:
        if not isinstance(message, dict):
            return

        def reply(buffer: bytes | None = None, **content: Any) -> None:
            self._explorer.send(
                {"id": message.get("id"), **content}, None if buffer is None else [buffer]
            )

        with self.reporting(reply, loudly=not offers(Queries, message.get("name"))):
            self._answer(message["name"], message["arguments"], message["revision"], reply)

    def cancel(self) -> None:
        if self._running:
            self._running[0].cancel()

    def _answer(self, name: str, arguments: dict[str, Any], revision: int, reply: Reply) -> None:
        explorer = self._explorer
        with explorer._editing:
            state, current = explorer._state, revision == explorer.view["revision"]
        if name == "cancel":
            self.cancel()
            reply(result=None)
        elif offers(Queries, name) and (current or name == "plotly"):
            result = getattr(Queries(state, explorer._stored), name)(**arguments)
            reply(result) if isinstance(result, bytes) else reply(result=to_json(result))
        elif offers(Queries, name):
            reply(stale=True)
        elif self._running:
            raise OptionError("A tree is still being grown. Wait for it, or cancel it.")
        elif name in _OWN_METHODS:
            getattr(explorer, name)(**arguments)
            reply(result=None)
        elif not offers(Edits, name):
            raise OptionError(f"There is no request {name!r}.")
        elif not current:  # The node that was clicked may be another one by now.
            raise OptionError("The tree changed before that click arrived. Try it again.")
        else:
            self._edit(state, getattr(Edits(state), name)(**arguments), reply)

    def _edit(self, state: State, call: Call, reply: Reply) -> None:
        job = state.study.new_job()
        slow = call.name in _LONG_EDITS or state.study.options.lookahead
        if slow and (loop := _running_loop()):
            self._running = job, loop.create_task(self._edit_in_background(state, call, job, reply))
        else:
            self._explorer._commit(state, edits.apply(state, call, job))
            reply(result=None)

    async def _edit_in_background(self, state: State, call: Call, job: Job, reply: Reply) -> None:
        """Only the work leaves this thread: comms and the user's callbacks belong here."""
        with self.reporting(reply, loudly=True):
            try:
                future = asyncio.wrap_future(in_background(lambda: edits.apply(state, call, job)))
                future.add_done_callback(lambda done: done.exception())  # Seen, even if cancelled.
                while (await asyncio.wait([future], timeout=TICK_SECONDS * 1.5))[1]:
                    job.check()
                    self._explorer._say("working", stage_of(job), job.progress.share)
                job.check()
            finally:
                self._running = None
            self._explorer._commit(state, future.result())
            reply(result=None)

    @contextmanager
    def reporting(self, reply: Reply, loudly: bool) -> Iterator[None]:
        """An exception in a message handler would show nowhere."""
        try:
            yield
        except Cancelled:
            self._explorer._say("remark", "Cancelled. The tree is as it was.")
            reply(error="Cancelled.")
        except Exception as error:
            text = str(error)
            if not isinstance(error, TreeWidgetError):
                self._explorer.last_error, loudly = error, True
                text = f"{type(error).__name__}: {error}. explorer.last_error has the traceback."
                _log.debug("A click failed", exc_info=error)
            if loudly:
                self._explorer._say("error", text)
            reply(error=text)


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
