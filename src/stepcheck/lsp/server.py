"""Speaks the protocol on the main thread, while another thread reads documents and waits for workers."""

import asyncio
import gc
import os
import threading
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from stepcheck.budget import seconds
from stepcheck.cores import cores
from stepcheck.lsp.view import View
from stepcheck.workspace.cache import Cache, default_folder, digest
from stepcheck.workspace.faults import explanation
from stepcheck.workspace.session import Buffer, Session, is_readable

LOOK_SECONDS = 0.01  # between two looks for an edit, while steps are being checked
LANGUAGES = dict.fromkeys(("latex", "tex", "plaintex"), ".tex")
LANGUAGES |= dict.fromkeys(("markdown", "quarto", "rmd", "mdx", "myst"), ".md")


class Open(NamedTuple):
    version: int
    buffer: Buffer


class Change(NamedTuple):
    files: dict[str, Open]  # all that is open, by address
    saved: bool


class Server(LanguageServer):
    def __init__(self, timeout: float, jobs: int, cache: bool) -> None:
        # Whole texts, since pygls misplaces a partial change in a text that has a form feed.
        super().__init__(
            "stepcheck", version("stepcheck"), text_document_sync_kind=types.TextDocumentSyncKind.Full
        )
        self._session = Session(timeout, jobs, Cache(default_folder() if cache else None))
        self._files: dict[str, Open] = {}
        self._views: dict[str, View] = {}
        self._shown: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}
        self._changes: SimpleQueue[Change | None] = SimpleQueue()
        self._checker: threading.Thread | None = None

    def changed(self, uri: str) -> None:
        document = self.workspace.get_text_document(uri)
        if buffer := _buffer(uri, document.language_id, document.source):
            self._files[uri] = Open(document.version or 0, buffer)
            self._tell_checker(saved=False)

    def closed(self, uri: str) -> None:
        if self._files.pop(uri, None):
            self._views.pop(uri, None)
            self._shown.pop(uri, None)
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
            self._tell_checker(saved=False)

    def saved(self) -> None:
        self._tell_checker(saved=True)

    def view(self, uri: str) -> View | None:
        """None while the latest edit is still being read, since every position may have moved."""
        view, file = self._views.get(uri), self._files.get(uri)
        return (
            view if view and file and (view.version, view.text) == (file.version, file.buffer.text) else None
        )

    def stop(self) -> None:
        self._changes.put(None)
        if self._checker:
            self._checker.join(5)

    def _tell_checker(self, saved: bool) -> None:
        self._changes.put(Change(dict(self._files), saved))
        if self._checker is None:
            self._checker = threading.Thread(
                target=self._check, args=(asyncio.get_running_loop(),), daemon=True
            )
            self._checker.start()

    def _check(self, loop: asyncio.AbstractEventLoop) -> None:
        """The checker's thread. Of the edits that have piled up, only the last is read."""
        files: dict[str, Open] = {}
        with closing(self._session) as session, suppress(RuntimeError):  # the loop has closed
            while None not in (changes := self._next_changes(wait=not session.busy)):
                try:
                    news = set()
                    if edits := list(filter(None, changes)):
                        before, files = files, edits[-1].files
                        news = session.update([f.buffer for f in files.values()], any(e.saved for e in edits))
                        news |= {file.buffer.path for uri, file in files.items() if before.get(uri) != file}
                    news |= session.advance(0 if edits else LOOK_SECONDS)
                    for uri, (number, buffer) in files.items():
                        if buffer.path in news:
                            codec = self.workspace.position_codec
                            view = View(uri, number, buffer.text, *session.steps(buffer.path), codec)
                            loop.call_soon_threadsafe(self._publish, view, view.diagnostics)
                except Exception as error:
                    message = types.ShowMessageParams(types.MessageType.Error, explanation(error))
                    loop.call_soon_threadsafe(self.window_show_message, message)
                    session.update([])

    def _next_changes(self, wait: bool) -> list[Change | None]:
        changes = [self._changes.get()] if wait else []
        with suppress(Empty):
            while True:
                changes.append(self._changes.get_nowait())
        return changes

    def _publish(self, view: View, diagnostics: list[types.Diagnostic]) -> None:
        """Whenever there is something new to show, and at least once for a version that is checked."""
        if view.uri not in self._files:
            return
        self._views[view.uri] = view
        number, shown = self._shown.get(view.uri, (None, []))
        if self.view(view.uri) and (diagnostics != shown or (view.complete and number != view.version)):
            self._shown[view.uri] = view.version, diagnostics
            self.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(view.uri, diagnostics, view.version)
            )


def _buffer(uri: str, language: str | None, text: str) -> Buffer | None:
    """None for all but documents and the files that they may read."""
    file = to_fs_path(uri) if uri.startswith("file:") else None
    if file and is_readable(Path(file)):
        return Buffer(Path(os.path.realpath(file)), text)
    if suffix := LANGUAGES.get((language or "").lower()):
        return Buffer(Path(f"unsaved-{digest(uri)[:8]}{suffix}").resolve(), text, on_disk=False)
    return None


def serve(timeout: float, jobs: int | None, cache: bool) -> None:
    server = Server(seconds(timeout), jobs or max(cores() // 2, min(cores(), 2)), cache)

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: Any) -> None:
        server.changed(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def saved(params: Any) -> None:
        server.saved()

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        server.closed(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def hover(params: types.HoverParams) -> types.Hover | None:
        view = server.view(params.text_document.uri)
        abilities = server.client_capabilities.text_document
        formats = abilities.hover.content_format if abilities and abilities.hover else None
        return view.hover(params.position, types.MarkupKind.Markdown in (formats or ())) if view else None

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
    def fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
        view = server.view(params.text_document.uri)
        wanted = not params.context.only or types.CodeActionKind.QuickFix in params.context.only
        return list(view.fixes(params.range)) if view and wanted else []

    gc.freeze()  # or a collection in the middle of an edit walks all of SymPy
    gc.set_threshold(50_000)
    try:
        server.start_io()
    finally:
        server.stop()
