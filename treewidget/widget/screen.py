"""Keeping the widget's traits in step with the editor."""

import itertools
from typing import Any, Literal

from ..workbench.editor import Change, Editor
from .messages import Offer, Status
from .protocol import to_json
from .views import tree_view

_MOST_OFFERS = 3

Tone = Literal["quiet", "remark", "error", "working"]


class Screen:
    """`widget` has the traits `view`, `status` and `selected`, and sends messages."""

    def __init__(self, editor: Editor, widget: Any) -> None:
        self._editor, self._widget = editor, widget
        self._showings = itertools.count()
        self.shown = editor.current
        self.revision = 0  # A request says which one the browser saw.
        self.offered = editor.earlier()[:_MOST_OFFERS]

    def view(self, revision: int) -> Any:
        editor = self._editor
        can_undo, can_redo = editor.can_travel(-1), editor.can_travel(+1)
        offered = [] if can_undo else self.offered
        offers = [Offer(n_edits=len(calls), time=time) for time, calls in offered]
        showing, stored = next(self._showings), list(editor.stored)
        return to_json(tree_view(self.shown, revision, showing, can_undo, can_redo, stored, offers))

    def show(self, change: Change) -> None:
        with self._editor.lock, self._widget.hold_sync():
            if change.only_figures:
                self.shown = self._editor.current
                self._widget.view = self.view(self.revision)
                return
            selected = self._surviving_selection()
            self.shown = self._editor.current
            self._widget.view = self.view(self.revision + 1)
            self.revision += 1
            self.say("remark" if change.remark else "quiet", change.remark)
            self._widget.selected = selected

    def _surviving_selection(self) -> int:
        """The selected node, or its nearest ancestor that the new tree has."""
        old, new = self.shown, self._editor.current
        structure = old.model.structure
        path = structure.ids[structure.path(old.model.position(self._widget.selected))]
        if old.study is not new.study:
            path = path[:1]
        return int(next(node for node in path[::-1] if node in new.model.structure.ids))

    def say(self, tone: Tone, text: str, share: float | None = None) -> None:
        serial = self._widget.status["serial"] + 1
        self._widget.status = Status(serial=serial, tone=tone, text=text, share=share)

    def keep_error(self, error: Exception) -> None:
        self._widget.last_error = error

    def send(self, content: dict[str, Any], buffer: bytes | None) -> None:
        self._widget.send(content, None if buffer is None else [buffer])
