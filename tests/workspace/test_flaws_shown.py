"""A flaw of form has no counterexample, and may stand in a definition, of which "does not hold" is untrue."""

import json
from pathlib import Path

from pygls.workspace import PositionCodec

import stepcheck
from stepcheck.lsp.view import View

TEXT = r"We define \[ g = \frac{\partial f}{x} \]"
REPAIR = r"\frac{\partial f}{\partial x}"


def test_the_command_names_it(write, command):
    write({"a.tex": TEXT})
    done = command("check", "a.tex", "--github", "--html", "a.html")
    assert done.output.startswith("a.tex:1: error: malformed: a derivative")
    assert "title=stepcheck%3A malformed" in done.output
    assert '<span class="badge refuted">malformed</span>' in Path("a.html").read_text("utf-8")
    [record] = json.loads(command("check", "a.tex", "--json").output)
    assert (record["verdict"], record["code"], record["counterexample"]) == ("refuted", "malformed", None)


def test_the_editor_mends_it():
    view = View("file:///a.tex", 1, TEXT, list(stepcheck.check_text(TEXT, "latex")), True, PositionCodec())
    [told] = view.diagnostics
    [fix] = view.fixes(told.range)
    [edit] = fix.edit.changes[view.uri]
    assert (told.code, edit.new_text) == ("malformed", REPAIR)
    assert TEXT[edit.range.start.character : edit.range.end.character] == r"\frac{\partial f}{x}"
