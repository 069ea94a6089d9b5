"""Runs every example in the manual."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    blocks = [token for token in MarkdownIt().parse(page.read_text("utf-8")) if token.type == "fence"]
    return [(*block.info.partition(" ")[::2], block.content) for block in blocks if block.info]


def run_console(transcript, command):
    """Lines that are shown after a command must be in its output, where "..." stands for anything."""
    for line, shown in re.findall(
        r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript.replace("\\\n", ""), re.MULTILINE
    ):
        program, *arguments = shlex.split(line, comments=True)
        if program != "stepcheck":
            continue
        done = command(*arguments)
        assert done.exit_code != 2, f"{line}\n{done.output}"
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
        assert re.search(pattern, " ".join(done.output.split())), f"{line}\n{done.output}"


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, command):
    """A block whose fence names a file, as in ```latex notes.tex, is saved under that name."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    namespace = {"__name__": "__main__"}
    for language, file, text in examples(page):
        if file:
            Path(file).write_text(text, "utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), namespace)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, namespace, page.name, None, None)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
            assert runner.run(test, clear_globs=False).failed == 0
            namespace |= test.globs
        elif language == "console":
            run_console(text, command)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([\w./-]+)[^)]*\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
