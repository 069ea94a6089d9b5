"""Frames, rows, labels, references and places."""

import pytest

from stepcheck.errors import InputError
from stepcheck.read.documents import main_file, main_files, read_document, read_unsaved
from stepcheck.read.documents.blocks import Display, Inline, Kind, Problem, Prose, Reference
from stepcheck.read.latex.tokens import span_of
from stepcheck.span import Span


def blocks(document, kind):
    return [block for block in document.blocks if isinstance(block, kind)]


def parts(document, kind):
    return [part for prose in blocks(document, Prose) for part in prose.content if isinstance(part, kind)]


def nesting(text, format):
    displays = blocks(read_unsaved(text, format), Display)
    return [" ".join(frame.kind for frame in display.frame.chain()[-2::-1]) for display in displays]


def numbers(text, format="latex"):
    return [row.number for display in blocks(read_unsaved(text, format), Display) for row in display.rows]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            r"\chapter{A} \section{B} @ \subsection{C} @ \section{D} @",
            ["chapter section", "chapter section section", "chapter section"],
        ),
        (r"\newtheorem{ex}{Example} \begin{ex} @ \end{ex} @", ["example", ""]),
        (r"\begin{lemma} @ \end{lemma} \begin{proof} @ \end{proof}", ["theorem", "proof"]),
        (
            r"\newenvironment{soln}{\begin{proof}[Solution]}{\end{proof}} \begin{soln} @ \end{soln} @",
            ["solution", ""],
        ),
        (
            r"\begin{itemize} \item @ \begin{enumerate} \item @ \end{enumerate} \item @ \end{itemize} @",
            ["item", "item item", "item", ""],
        ),
        (r"\begin{proof} \textbf{Case 1:} @ \par Case 2. @ \end{proof} @", ["proof case", "proof case", ""]),
        (r"\paragraph{Example 2.} @ \paragraph{Outlook} @", ["example", "section"]),
        (r"Theorem 3 gives @ \par Theorem \ref{a}. @ \begin{center} @ \end{center}", ["", "", ""]),
    ],
)
def test_frames_in_latex(text, expected):
    assert nesting(text.replace("@", r"\[ x = 1 \]"), "latex") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## A\n@\n### Example 1\n@\n## Problem statement\n@", ["section", "section example", "section"]),
        ("````{prf:theorem} Name\n@\n```{note}\n@\n```\n````\n@", ["theorem", "theorem remark", ""]),
        ("::: {#exm-one}\n::: {.proof}\n@\n:::\n@\n:::\n@", ["example proof", "example", ""]),
        ('!!! example "Two"\n\n    @\n\n@', ["example", ""]),
        (
            "**Exercise 1.** Find\n@\n\n**Solution.**\n@\n\n**Answer:**\n@",
            ["exercise", "solution", "solution"],
        ),
        ("1. one\n   @\n2. two\n\n   @\n\n@", ["item", "item", ""]),
        ("```{exercise-start}\n```\n@\n```{exercise-end}\n```\n@", ["exercise", ""]),
    ],
)
def test_frames_in_markdown(text, expected):
    assert nesting(text.replace("@", "$$ x = 1 $$"), "markdown") == expected


def test_prose_is_plain_words():
    text = r"A \emph{small}~$x$, na\"{i}vely 5\% \cite[p.~2]{key}\label{here} {\bf more}"
    assert [words.split() for words in parts(read_unsaved(text, "latex"), str)] == [
        ["A", "small"],
        [",", "naively", "5%", "more"],
    ]


def test_a_frame_knows_its_start_and_what_it_proves():
    document = read_unsaved(r"\begin{thm} \[a\] \end{thm} Now \begin{proof} \[b\] \end{proof} \[c\]", "latex")
    statement, proof, after = blocks(document, Display)
    assert proof.frame.follows is statement.frame
    held = [block for block in document.blocks[proof.frame.start :] if isinstance(block, Display)]
    assert held == [proof, after]
    assert after.frame.holds(proof.frame)
    assert not proof.frame.holds(after.frame)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            r"@ \[ a \] \begin{align} a \\ b \notag \\ c \tag{$*$} \\ d \end{align}",
            ["1", None, "2", None, "*", "3"],
        ),
        (
            r"\begin{gather} \begin{cases} a \\ b \end{cases} \\ \sum_{\substack{a \\ b}} \end{gather}",
            ["1", "2"],
        ),
        (
            r"\begin{equation} \begin{split} a \\ b \end{split} \end{equation} \begin{align*} a \end{align*}",
            ["1", None],
        ),
        (
            r"\chapter{A} @ \section{B} @ \chapter*{C} \chapter{D} @ \appendix \chapter{E} @",
            ["1.1", "1.2", "2.1", "A.1"],
        ),
        (r"\numberwithin{equation}{section} \section{A} @ \section{B} @", ["1.1", "2.1"]),
        (r"\section{A} @ \begin{subequations} @ @ \end{subequations} \section{B} @", ["1", "2a", "2b", "3"]),
        (r"@ \renewcommand\theequation{S\arabic{equation}} \setcounter{equation}{0} @", ["1", "S1"]),
        (r"\def\theequation{\thesection-\arabic{equation}} \appendix \section{A} @", ["A-1"]),
        (r"\documentclass{amsbook} \chapter{A} @ \chapter{B} @", ["1", "2"]),
        (r"\setcounter{equation}{6} @ $$ a \eqno(9) $$", ["7", "9"]),
        (
            r"\def\n{\addtocounter{equation}{1}\tag{\theequation}} \begin{align*} a \\ b \n \end{align*} @",
            [None, "1", "2"],
        ),
    ],
)
def test_equations_have_the_numbers_that_latex_prints(text, expected):
    assert numbers(text.replace("@", r"\begin{equation} a \end{equation}")) == expected


def test_a_label_belongs_to_its_row():
    text = r"\begin{align} a &= b \label{one} \\ &\overset{\eqref{one}}= c \label{eq:two} \end{align}"
    document = read_unsaved(text + r" By \cref{one,eq:two} and (\ref{sec}).", "latex")
    [display] = blocks(document, Display)
    assert [reference.label for reference in parts(document, Reference)] == ["one", "eq:two", "sec"]
    assert [document.labelled(label) for label in ("one", "eq:two", "sec")] == [*display.rows, None]
    assert [display.row_of(token).number for token in display.tokens if token.text == "="] == ["1", "2"]
    assert document.numbered("2") == [display.rows[1]]
    assert [reference.label for reference in display.references] == ["one"]


@pytest.mark.parametrize(
    ("display", "reference"),
    [
        ("$$ a = b $$ (eq-k)", "{eq}`eq-k`"),
        ("```{math}\n:label: eq-k\n\na = b\n```", "[](#eq-k)"),
        ("$$ a = b $$ {#eq-k}", "@eq-k."),
        ("$$ a = b $$\n:eqlabel:`eq-k`", ":eqref:`eq-k`"),
        ("\\begin{equation} a = b (\\#eq:k) \\end{equation}", "\\@ref(eq:k)"),
        ("$$ \\label{k} a = b \\tag{1} $$", "$\\eqref{k}$"),
    ],
)
def test_labels_and_references_in_markdown(display, reference):
    document = read_unsaved(f"$$ c $$\n\n{display}\n\nBy {reference}", "markdown")
    [found] = parts(document, Reference)
    row = document.labelled(found.label)
    assert (row.display, row.number) == (blocks(document, Display)[1], "1")
    assert "".join(parts(document, str)).strip(" .") == "By"


@pytest.mark.parametrize("format", ["latex", "markdown"])
def test_places_are_in_code_points(format):
    document = read_unsaved("\ufeffé\r\n𝑥 é $a+b$ and\r\n$$c = d$$", format)
    [inline], [display] = parts(document, Inline), blocks(document, Display)
    assert (inline.span, span_of(inline.tokens), display.span) == (
        Span(2, 5, 2, 10),
        Span(2, 6, 2, 9),
        Span(3, 1, 3, 10),
    )


def test_a_formula_can_be_typeset_without_the_macros():
    text = r"\def\a{\alpha} \def\f#1{\sin#1} \begin{align} \f x \le\a % private" + "\n\\end{align}"
    [display] = blocks(read_unsaved(text, "latex"), Display)
    assert display.typeset.latex.split() == [r"\begin{align}", r"\sin", r"x", r"\le\alpha", r"\end{align}"]
    [sign] = [token for token in display.tokens if token.text == r"\le"]
    assert display.typeset.latex[slice(*display.slice_of(sign, sign))] == r"\le"


@pytest.mark.parametrize(
    ("format", "text", "shown"),
    [
        ("latex", r"5\% \[ a = b \] % private", r"5\% \[ a = b \]"),
        ("latex", "\\[ a = b \\\\% private\n\\]", r"\[ a = b \\"),
        ("markdown", "5% <!-- private --> $$ a = b $$ <!-- private\nstill -->", "5%  $$ a = b $$"),
        ("markdown", "$$ a = b % private\n$$", "$$ a = b"),
        ("markdown", "$$ a <!-- private --> = b $$", "$$ a  = b $$"),
    ],
)
def test_an_excerpt_leaves_out_comments(format, text, shown):
    [display] = blocks(read_unsaved(text, format), Display)
    assert display.source.excerpt(display.opening.start) == shown
    assert {"a", "=", "b"} <= {token.text for token in display.tokens}


def test_unsaved_text_stands_in_for_files(tmp_path):
    (tmp_path / "macros.tex").write_text(r"\def\a{x}")
    main, texts = tmp_path / "main.tex", {tmp_path / "macros.tex": r"\def\a{y}"}
    document = read_unsaved(r"\usepackage{absent} \input{macros} \[\a\]", "latex", main, texts)
    assert blocks(document, Display)[0].tokens[0].text == "y"
    assert document.texts[tmp_path / "macros.tex"] == r"\def\a{y}"
    assert document.texts[tmp_path / "absent.sty"] is None


def test_text_without_a_path_reads_no_file(tmp_path, monkeypatch):
    (tmp_path / "part.tex").write_text(r"\[a\]")
    monkeypatch.chdir(tmp_path)
    assert [type(block) for block in read_unsaved(r"\input{part}", "latex").blocks] == [Problem]
    with pytest.raises(InputError, match="one of latex, markdown, notebook"):
        read_unsaved("", "word")


@pytest.mark.parametrize(
    ("main", "chapter"),
    [
        (r"\input parts/ch.tex ", ""),
        (r"\include{parts/all}", ""),
        (r"\import{parts/}{ch}", ""),
        (r"\newcommand{\lecture}[1]{\input{parts/#1}} \lecture{ch}", ""),
        (r"\def\dir{parts} \input{\dir/ch}", ""),
        (r"\subfile{parts/ch}", r"\documentclass[../main]{subfiles} \begin{document}"),
    ],
)
def test_a_chapter_finds_its_main_file(tmp_path, main, chapter):
    texts = {
        tmp_path / "another.tex": "\\documentclass{book}\n% \\input{parts/ch}\n\\input{other/ch}",
        tmp_path / "main.tex": r"\documentclass{book} \usepackage{own} \begin{document}" + main + r"\[\a\]",
        tmp_path / "own.sty": r"\newcommand{\a}{x} \endinput \def\a{y}",
        tmp_path / "parts/all.tex": r"\input{parts/ch}",
        (path := tmp_path / "parts/ch.tex"): chapter + r"\[\a\]" + r"\end{document}" * bool(chapter),
    }
    assert (
        main_file(path, texts, disk=False) == main_files([path], texts, False)[path] == tmp_path / "main.tex"
    )
    displays = blocks(read_document(tmp_path / "main.tex", texts, disk=False), Display)
    assert [(one.source.path, one.tokens[0].text) for one in displays] == [
        (str(path), "x"),
        (str(tmp_path / "main.tex"), "x"),
    ]


def test_a_main_file_may_lie_in_a_neighbouring_folder(tmp_path):
    main, chapter = tmp_path / "build/main.tex", tmp_path / "text/ch.tex"
    texts = {main: r"\documentclass{book} \input{../text/ch}", chapter: "Words."}
    assert main_file(chapter, texts, disk=False) == main


def test_nesting_has_a_limit():
    with pytest.raises(InputError, match="nested more than"):
        read_unsaved(r"\begin{proof}" * 1000, "latex")
    assert (
        blocks(read_unsaved(r"\begin{proof}" * 50 + r"\[a\]", "latex"), Display)[0].frame.kind is Kind.PROOF
    )


@pytest.mark.parametrize(
    ("start", "preamble", "content", "borrowed"),
    [
        ("", "preamble.tex", "", True),
        ("", "shared/macros.tex", "", True),
        (r"\documentclass{course}", "preamble.tex", "", True),
        (r"\documentclass{article}", "preamble.tex", "", False),
        ("", "notation.tex", "\n\\section{Notation}", False),
        ("", ".hidden/macros.tex", "", False),
        ("", "../macros.tex", "", False),
    ],
)
def test_a_file_without_its_macros_borrows_a_preamble(tmp_path, start, preamble, content, borrowed):
    root = tmp_path / "project"
    files = {".git/HEAD": "", preamble: r"\def\own{y}" + content, "a/b.tex": start + r"\[\own\]"}
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    [display] = blocks(read_document(root / "a/b.tex"), Display)
    assert display.tokens[0].text == ("y" if borrowed else r"\own")
