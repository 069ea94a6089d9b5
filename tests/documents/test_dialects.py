"""Every display of Markdown's dialects and of notebooks is found, or a problem says why not."""

import json

import pytest

from stepcheck.read.documents import read_document, read_unsaved
from stepcheck.read.documents.blocks import Annotation, Display, Inline, Problem, Prose


def said(formula):
    return "".join(token.text for token in formula.tokens)


def found(document):
    """The displays without their spaces, and a ! for each problem."""
    blocks = [block for block in document.blocks if isinstance(block, Display | Problem)]
    return [said(block) if isinstance(block, Display) else "!" for block in blocks]


@pytest.mark.parametrize(
    "text",
    [
        "```{warning}\n$$a=b$$\n```",
        ":::{math}\na=b\n:::",
        "````{prf:theorem}\n:label: main\n\n```{math}\n:label: x\na=b\n```\n````",
        "::::{tab-set}\n:::{tab-item} One\n$$a=b$$\n:::\n::::",
        "> ```math\n> a=b\n> ```",
        "```math\na <!-- c -->\n=b\n```",
        "- > $$\n  > a=b\n  > $$",
        "> 1. > $$\n>    > a=b <!-- c\n>    > d -->\n>    > $$",
        "- item\n\n  ```{math}\n  a=b\n  ```",
        '!!! note "Title"\n\n    === "Tab"\n\n        $$a=b$$',
        "!!!note\n    $$a=b$$",
        "Some words.\n\n    $$\n    a=b\n    $$",
        "??? proof\n    $$\n    a=b\n    $$",
        "[^1]: A note.\n\n    $$a=b$$",
        "1. item\n\n        $$a=b$$",
        "<details>\n\n    $$a=b$$\n\n</details>",
        "::: {.callout-note}\n$$a=b$$ {#eq-x}\n:::",
        "```{=latex}\n\\[a=b\\]\n```",
        "{% raw %}\n\\\\[a=b\\\\]\n{% endraw %}",
        '<script type="math/tex; mode=display">a=b</script>',
        "Take {$$}a{/$$}.\n\n{$$}\na=b\n{/$$}",
        "\\newcommand{\\x}{\n  a}\n\n$$\\x=b$$",
        "---\nmath:\n  '\\x': '#1=b'\n---\n$$\\x a$$",
        "---\nheader-includes:\n  - \\newcommand{\\x}{a}\n---\n$$\\x=b$$",
        "$$\\newcommand{\\x}{a}$$\n\n$$\\x=b$$",
        "```{math}\na\n\n=b\n```",
    ],
)
def test_a_display_is_found(text):
    assert found(read_unsaved(text, "markdown")) == ["a=b"]


def test_the_marks_of_a_quote_are_no_part_of_its_formula():
    blocks = read_unsaved("> $$a <!-- private\n> words --> +\n> b$$", "markdown").blocks
    [display] = [block for block in blocks if isinstance(block, Display)]
    assert display.source.visible(display.opening.start, display.end).split() == ["$$a", "+", "b$$"]


def test_empty_lines_part_the_equations_of_a_math_block():
    assert found(read_unsaved("```{math}\na=b\n\nc&=d\\\\\n&=e\n```", "markdown")) == ["a=b", r"c&=d\\&=e"]


@pytest.mark.parametrize(
    "text",
    [
        "```python\nx = 1\n\n$$a=b$$",
        "$$ c\n\nSome words.\n\n$$a=b$$",
        "```{eval-rst}\n.. math:: c\n```\n$$a=b$$",
    ],
)
def test_what_cannot_be_read_is_named(text):
    assert found(read_unsaved(text, "markdown")) == ["!", "a=b"]


@pytest.mark.parametrize(
    "text",
    [
        "So $a_1$.",
        "So {math}`a_1`.",
        r"So \(a_1\).",
        r"So \\(a\_1\\).",
        "So $`a_1`$ for $5.",
        "So $$a_1$$.",
        "$a_1 $",
    ],
)
def test_inline_formulas(text):
    [prose] = [block for block in read_unsaved(text, "markdown").blocks if isinstance(block, Prose)]
    assert [said(part) for part in prose.content if isinstance(part, Inline)] == ["a_1"]


@pytest.mark.parametrize("text", ["$5 + tax = $8", "It costs 5$, so x_1 = 3 and $ too."])
def test_money_is_no_formula(text):
    [prose] = read_unsaved(text, "markdown").blocks
    assert not any(isinstance(part, Inline) for part in prose.content)


def test_a_comment_of_myst_may_be_ours():
    [block] = read_unsaved("% stepcheck: x > 0", "markdown").blocks
    assert isinstance(block, Annotation)
    assert block.text == "x > 0"


@pytest.mark.parametrize("name", ["a.qmd", "a.Rmd", "a.mdx", "a.ltx"])
def test_other_suffixes(tmp_path, name):
    (tmp_path / name).write_text("$$a=b$$")
    assert found(read_document(tmp_path / name)) == ["a=b"]


def test_latex_cells_are_read_with_the_macros_of_the_others():
    cells = [
        {"cell_type": "markdown", "source": r"$\def\x{a}$"},
        {"cell_type": "code", "source": ["%%latex\n", "    \\[\\x=b\\]"]},
        {"cell_type": "raw", "metadata": {"raw_mimetype": "text/latex"}, "source": r"\[c\]"},
        {"cell_type": "raw", "metadata": {"raw_mimetype": "text/html"}, "source": r"\[d\]"},
        {"cell_type": "code", "source": r"'\[e\]'"},
    ]
    document = read_unsaved(json.dumps({"cells": cells}), "notebook")
    assert found(document) == ["a=b", "c"]
    assert [block.source.cell for block in document.blocks if isinstance(block, Display)] == [2, 3]


def test_every_worksheet_of_format_3_is_read():
    sheets = [
        {"cells": [{"cell_type": "markdown", "source": ["$$a$$"]}]},
        {"cells": [{"cell_type": "code", "input": ["%%latex\n", "$$b$$"]}]},
    ]
    assert found(read_unsaved(json.dumps({"worksheets": sheets}), "notebook")) == ["a", "b"]


def test_braces_that_are_escaped_twice_in_markdown_are_no_rows():
    [display] = read_unsaved(r"$$\exp\Big\\{x\Big\\} = y$$", "markdown").blocks
    assert "".join(token.text for token in display.tokens) == r"\exp\Big\{x\Big\}=y"
