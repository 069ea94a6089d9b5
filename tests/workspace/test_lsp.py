"""The language server, through pygls's client and through a real editor."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from stepcheck.engine.workers import Pool
from stepcheck.workspace.cache import Cache
from stepcheck.workspace.session import Buffer, Session

SERVER = [sys.executable, "-m", "stepcheck", "lsp", "--timeout", "60", "-j", "1"]
LINE = r"We see that the café 𝒳 😀 has \[ (x+1)^2 = x^2 + 3x + 1 \]"
MEMBER = "x^2 + 3x + 1"
RIGHT = LINE.replace("3x", "2x")


class Editor(LanguageClient):
    def __init__(self):
        super().__init__("editor", "1")
        self.published = asyncio.Queue()
        self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self.published.put_nowait(params)
        )

    def open(self, uri, text, language="latex"):
        self.text_document_did_open(
            types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, language, 1, text))
        )

    def edit(self, uri, version, text):
        document = types.VersionedTextDocumentIdentifier(version, uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    async def shown(self, uri, count, version=1):
        """The diagnostics of that version, once there are that many."""
        while True:
            params = await asyncio.wait_for(self.published.get(), 60)
            assert not params.uri.endswith(".py")
            if (params.uri, params.version, len(params.diagnostics)) == (uri, version, count):
                return params.diagnostics


def utf16(text):
    return len(text.encode("utf-16-le")) // 2


async def an_afternoon_of_editing(editor, folder):
    main, chapter = (folder / "main.tex").as_uri(), (folder / "chapter.tex").as_uri()
    editor.open((folder / "notes.py").as_uri(), (folder / "notes.py").read_text(), "python")
    editor.open(chapter, f"\f\r\n{LINE}\r\n")
    [mistake] = await editor.shown(chapter, 1)
    start = utf16(LINE.partition(MEMBER)[0])
    assert mistake.range == types.Range(types.Position(1, start), types.Position(1, start + len(MEMBER)))
    assert mistake.severity == types.DiagnosticSeverity.Error

    document = types.TextDocumentIdentifier(chapter)
    hover = await editor.text_document_hover_async(types.HoverParams(document, mistake.range.start))
    assert all(
        caption in hover.contents.value for caption in ("does not hold", "read as:", "left: ", "right: ")
    )
    assert not await editor.text_document_hover_async(types.HoverParams(document, types.Position(1, 0)))
    request = types.CodeActionParams(document, mistake.range, types.CodeActionContext([mistake]))
    [action] = await editor.text_document_code_action_async(request)
    [edit] = action.edit.changes[chapter]
    assert edit.range == mistake.range
    editor.edit(chapter, 2, LINE.replace(MEMBER, edit.new_text))
    await editor.shown(chapter, 0, version=2)

    # The main file's macros count, first as saved and then as they stand in the editor.
    editor.edit(chapter, 3, LINE.replace("3x", r"\two x"))
    await editor.shown(chapter, 0, version=3)
    editor.open(main, (folder / "main.tex").read_text().replace("{2}", "{5}"))
    await editor.shown(chapter, 1, version=3)
    editor.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(main)))
    await editor.shown(chapter, 0, version=3)

    editor.open("untitled:1", LINE, "markdown")
    await editor.shown("untitled:1", 1)
    editor.edit("untitled:1", 2, "\0")
    assert "binary" in (await editor.shown("untitled:1", 1, version=2))[0].message


def test_the_protocol(write, tmp_path):
    main = r"\documentclass{book}\newcommand{\two}{2}\begin{document}\input{chapter}\end{document}"
    notes = "import stepcheck\npaper = stepcheck.Derivation('d')\nopen('ran', 'w')"
    write({"main.tex": main, "chapter.tex": RIGHT, "notes.py": notes})

    async def session():
        editor = Editor()
        await editor.start_io(*SERVER)
        try:
            await editor.initialize_async(types.InitializeParams(types.ClientCapabilities()))
            await an_afternoon_of_editing(editor, tmp_path)
        finally:
            await editor.shutdown_async(None)
            editor.exit(None)
            await editor.stop()

    asyncio.run(session())
    assert not Path("ran").exists()


def test_results_come_as_they_are_ready_and_an_edit_cancels_old_work(tmp_path, monkeypatch):
    cancelled, cancel = [], Pool.cancel
    monkeypatch.setattr(Pool, "cancel", lambda pool, key: (cancelled.append(key), cancel(pool, key)))
    session, path = Session(60, 1, Cache(None)), tmp_path / "a.tex"
    text = "".join(rf"\section{{S}} \[ (x+{n})^2 = x^2 + {2 * n}x + {n * n} \]" + "\n" for n in range(1, 30))
    session.update([Buffer(path, text)])
    while not session.steps(path)[0]:
        session.advance(1)
    steps, complete = session.steps(path)
    assert (len(steps) < 29, complete) == (True, False)
    session.update([Buffer(path, "Nothing is left.")])
    assert (len(cancelled), session.busy, session.steps(path)) == (1, False, ([], True))
    session.close()


NEOVIM = """
vim.lsp.start({ name = "stepcheck", cmd = vim.json.decode(vim.env.SERVER) })
local function await(count)
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == count end, 10))
  return vim.diagnostic.get(0)[1]
end
local line = "%s"
vim.api.nvim_buf_set_lines(0, 0, -1, false, { line })
local mistake = await(1)
vim.api.nvim_win_set_cursor(0, { 1, mistake.col })
local where = vim.lsp.util.make_position_params(0, vim.lsp.get_clients()[1].offset_encoding)
local _, hover = next(vim.lsp.buf_request_sync(0, "textDocument/hover", where, 60000))
assert(hover.result.contents.value:find("^```text.*read as"))
vim.lsp.buf.code_action({ apply = true })
await(0)
io.write(vim.json.encode({ line:sub(mistake.col + 1, mistake.end_col), vim.api.nvim_get_current_line() }))
vim.cmd("qall!")
"""


@pytest.mark.skipif(not shutil.which("nvim"), reason="needs Neovim")
def test_neovim_underlines_the_member_and_applies_the_fix(write, tmp_path):
    if subprocess.run(
        ["nvim", "--clean", "-es", "+if !has('nvim-0.10') | cquit | endif", "+quit"]
    ).returncode:
        pytest.skip("needs Neovim 0.10")
    write({"a.tex": "Saved text.", "try.lua": "vim.cmd.edit('a.tex')" + NEOVIM % LINE.replace("\\", "\\\\")})
    environment = os.environ | {"SERVER": json.dumps(SERVER), "XDG_STATE_HOME": str(tmp_path)}
    output = subprocess.check_output(["nvim", "--clean", "-n", "-l", "try.lua"], env=environment, timeout=300)
    underlined, fixed = json.loads(output)
    assert (underlined, fixed.replace(" ", "")) == (MEMBER, RIGHT.replace(" ", ""))
