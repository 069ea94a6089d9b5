"""Finding the mathematics in each format, and surviving bad files."""

import json
import re

import pytest

from stepcheck.workspace import Workspace

WRONG, RIGHT = "(x+1)^2 = x^2 + 3x + 1", "(x+1)^2 = x^2 + 2x + 1"


def wrong_lines(checked):
    return [one.step.line for one in checked if one.wrong]


def notebook(*cells):
    made = [{"cell_type": kind, "metadata": {}, "source": source} for kind, source in cells]
    return json.dumps({"cells": made, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1)


@pytest.mark.parametrize(
    "text",
    [
        r"\[ @ \]",
        r"$$@$$",
        r"\begin{equation*} @ \end{equation*}",
        r"\begin{alignat}{2} @ \end{alignat}",
        r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be @ \ee",
        r"\newcommand*\eq[2][]{\[#1#2\]} \eq{@}",
        r"\def\eq#1\stop{\[#1\]} \eq @\stop",
        r"\NewDocumentCommand{\eq}{O{0+} m}{\[#1#2\]} \eq{@}",
        r"\newenvironment{eq}{\begin{gather}}{\end{gather}} \begin{eq} @ \end{eq}",
        r"\let\old\alpha \let\alpha x \[ (\alpha+1)^2 = x^2 + 3x + 1 \]",
        r"\newif\ifshown \showntrue \ifshown \[ @ \] \else \[ @ \] \fi",
        r"\iffalse \ifx ab \fi \[ @ \] \else \[ @ \] \fi",
        r"\verb|%| costs \$5 or 5\% \[ @ \]",
        r"$a$$b$ \[ @ \]",
    ],
)
def test_displays_in_tex(proofread, text):
    assert wrong_lines(proofread("\n" + text.replace("@", WRONG))) == [2]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tex", r"% \[ @ \]"),
        ("a.tex", r"\begin{verbatim} \[ @ \] \end{verbatim}"),
        ("a.tex", r"\begin{comment} \[ @ \] \end{comment}"),
        ("a.tex", r"\newcommand{\unused}{\[ @ \]}"),
        ("a.tex", r"\end{document} \[ @ \]"),
        ("a.md", "```python\n$$ @ $$\n```"),
        ("a.md", "- item\n\n  ~~~\n  $$ @ $$\n  ~~~"),
        ("a.md", "text\n\n    $$ @ $$"),
        ("a.md", "`$$ @ $$`"),
        ("a.md", "<!--\n\n$$ @ $$\n\n-->"),
        ("a.md", "% $$ @ $$"),
        ("a.md", "a ```$$ @ $$``` b"),
        ("a.md", "````{note}\n```python\n$$ @ $$\n```\n````"),
        ("a.md", "```{code-cell} python\n$$ @ $$\n```"),
        ("a.md", "{% highlight tex %}\n$$ @ $$\n{% endhighlight %}"),
        ("a.qmd", "```{octave}\n$$ @ $$\n```"),
    ],
)
def test_what_is_not_typeset_is_not_checked(proofread, name, text):
    assert proofread(text.replace("@", WRONG), name) == []


@pytest.mark.parametrize(
    "text",
    [
        "From $5 to $8.\n$$ @ $$",
        "$$\n@\n$$ (label)",
        "See \\[1\\].\n\\[@\\]",
        "```math\n@\n```",
        "\\begin{align}\n@\n\\end{align}",
        "> $$\n> @\n> $$",
        "$$(x+1)^2\n= x^2\n+ 3x\n\n    + 1$$",
        "```{note}\n$$ @ $$\n```",
        "$\\def\\s{x}$\n\\[ (\\s+1)^2 = x^2 + 3x + 1 \\]",
    ],
)
def test_displays_in_markdown(proofread, text):
    assert wrong_lines(proofread(text.replace("@", WRONG), "NOTES.MD")) == [2]


def test_a_notebook_gives_the_line_of_its_file_and_the_cell(proofread):
    text = notebook(
        ("code", [f"'$$ {WRONG} $$'"]), ("markdown", ["$$\n", "(x+1)^2\n", "= x^2 + 3x + 1\n", "$$"])
    )
    [one] = proofread(text, "a.ipynb")
    assert (one.wrong, one.step.cell) == (True, 2)
    assert "= x^2 + 3x" in text.splitlines()[one.step.line - 1]


def test_a_cell_may_be_one_string(proofread):
    assert wrong_lines(proofread(notebook(("markdown", f"a\n\n$$\n{WRONG}\n$$")), "a.ipynb")) == [6]


@pytest.mark.parametrize("name", ["a.tex", "a.md"])
@pytest.mark.parametrize(("newline", "encoding"), [("\r\n", "utf-8-sig"), ("\r", "utf-8"), ("\n", "cp1252")])
def test_files_as_people_save_them(proofread, name, newline, encoding):
    text = f"Café\n\n$$\n{WRONG}\n$$\n".replace("\n", newline)
    assert wrong_lines(proofread(text.encode(encoding), name)) == [4]


def test_a_step_in_an_included_file_is_reported_there_and_once(proofread, tmp_path):
    [one] = proofread(
        r"\input{macros} \input part", macros=r"\def\s{x}", part="\n\\[ (\\s+1)^2 = x^2 + 3x + 1 \\]"
    )
    assert (one.wrong, one.step.file, one.step.line) == (True, str(tmp_path / "part.tex"), 2)
    assert len(Workspace(jobs=1).check(sorted(tmp_path.iterdir(), reverse=True)).steps) == 1


def test_a_chapter_that_names_its_root_gets_the_macros_of_that(proofread):
    chapter = "% !TeX root = main.tex\n\\[ (\\s+1)^2 = x^2 + 3x + 1 \\]"
    checked = proofread(chapter, "chapter.tex", main=rf"\def\s{{x}} \[ {RIGHT} \] \input{{chapter}}")
    assert [(one.wrong, one.step.line) for one in checked] == [(True, 2)]


@pytest.mark.parametrize("name", ["../secret", "../secret.tex", "ABSOLUTE", "link", "folder/secret"])
def test_no_file_is_read_from_outside_the_project(proofread, tmp_path, name):
    (tmp_path / "project").mkdir()
    try:
        (tmp_path / "project/link.tex").symlink_to(tmp_path / "secret.tex")
        (tmp_path / "project/folder").symlink_to(tmp_path)
    except OSError:
        pytest.skip("this account cannot make links")
    name = name.replace("ABSOLUTE", (tmp_path / "secret").as_posix())
    [one] = proofread(rf"\input{{{name}}}", "project/notes.tex", secret=rf"\[ {WRONG} \]")
    assert "outside the document's project" in one.result.warning


def test_a_repository_is_one_project(proofread, tmp_path):
    (tmp_path / ".git").mkdir()
    assert wrong_lines(proofread(r"\input{../common}", "paper/notes.tex", common=rf"\[ {WRONG} \]")) == [1]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (r"\def\a{\a} \[ \a = 1 \]", "recursive"),
        (r"\def\a{x\b\b}\def\b{\a} \[ \a = 1 \]", "recursive"),
        (r"\def\a#1{\a{#1#1}} \[ \a x = 1 \]", "recursive"),
        (r"\input{notes}", "cycle"),
        (r"\input{other}", "cycle"),
        (r"\input{absent}", "no such"),
        (r"\begin{equation} x = 1", "never closed"),
        (r"\[ \frac{1}{2 = x \]", "closing }"),
        (r"\[ x = " + "{" * 3000 + "1" + "}" * 3000 + r" = 2 \]", "nested"),
        (r"\[ 9^{9^{9^9}} = 9 + 1 \]", "too large"),
    ],
    ids=lambda value: value[:24],
)
def test_a_broken_part_is_named_and_the_rest_is_checked(proofread, bad, message):
    checked = proofread(f"{bad}\n\\[ {WRONG} \\]", other=r"\input{notes}")
    assert any(message in one.result.basis for one in checked)
    assert wrong_lines(checked) == [2]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ipynb", notebook(("markdown", ["$$ 1 = 2 $$"]))[:70], "cut short"),
        ("a.ipynb", "[" * 100_000, "nested too deeply"),
        ("a.ipynb", "[]", "not a notebook"),
        ("a.ipynb", notebook(("markdown", [1])), "not text"),
        ("a.tex", "$$ 1 = 2 $$".encode("utf-16"), "UTF-16"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(proofread, name, content, message):
    [one] = proofread(content, name)
    assert one.undecided
    assert re.search(message, one.result.basis)


def test_one_bad_file_does_not_cost_the_others(tmp_path, command):
    (tmp_path / "a.ipynb").write_text("")
    (tmp_path / "b.md").write_text(f"$$ {RIGHT} $$")
    run = command("check", tmp_path)
    assert run.exit_code == 2
    assert "cut short" in run.output
    assert "1 of 1 step checked" in run.output
