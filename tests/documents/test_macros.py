"""What the author's macros and conditionals expand to."""

import pytest

from stepcheck.read.documents import read_unsaved
from stepcheck.read.documents.blocks import Display, Problem
from stepcheck.read.latex.tokens import FAULT


def read(text):
    """Each display without its spaces, and each problem's reason."""
    blocks = read_unsaved(text, "latex").blocks
    displays = [
        "".join(token.text for token in block.tokens) for block in blocks if isinstance(block, Display)
    ]
    return displays, [block.reason for block in blocks if isinstance(block, Problem)]


@pytest.mark.parametrize(
    ("definitions", "use", "expected"),
    [
        (
            r"\DeclarePairedDelimiter\n{|}{|} \let\old\n \def\n{\@ifstar{\old}{\old*}}",
            r"\n{a}\n*{b}",
            r"\left|a\right|\left|b\right|",
        ),
        (r"\DeclarePairedDelimiterX\p[2]{(}{)}{#1\delimsize|#2}", r"\p[\big]{a}{b}", r"\left(a|b\right)"),
        (r"\DeclarePairedDelimiterXPP\E[1]{E}{[}{]}{}{#1}", r"\E*{a}", r"E\left[a\right]"),
        (r"\NewDocumentCommand\f{s o m}{\IfBooleanTF#1{S}{}\IfNoValueF{#2}{#2}#3}", r"\f a\f*[b]c", "aSbc"),
        (r"\NewDocumentCommand\f{r() D<>{z} e{_}}{#1#2\IfValueT{#3}{#3}}", r"\f(a(b))\f(c)<d>_e", "a(b)zcde"),
        (r"\newcommand\f[1][]{\ifthenelse{\equal{#1}{}}{a}{b#1}}", r"\f\f[c]", "abc"),
        (r"\newcommand\f[1][]{\ifx\\#1\\a\else b#1\fi}", r"\f\f[c]", "abc"),
        (r"\newcommand\f[1][]{\if\relax\detokenize{#1}\relax a\else b#1\fi}", r"\f\f[c]", "abc"),
        (r"\newcommand\f[1][1]{\ifnum#1=1 a\else a^#1\fi}", r"\f\f[2]", "aa^2"),
        (r"\def\f{\@ifnextchar[\g{\g[a]}} \def\g[#1]{#1}", r"\f\f[b]", "ab"),
        (
            r"\def\all#1{\ifx\all#1\else\one#1\expandafter\all\fi}"
            r"\def\one#1{\expandafter\def\csname v#1\endcsname{#1_v}} \all ab\all",
            r"\va\vb",
            "a_vb_v",
        ),
        (r"\def\a{x} \edef\a{\a y}", r"\a", "xy"),
        (r"\let\nc\newcommand \nc\a{x}", r"\a", "x"),
        (r"\let\old\phi \let\phi\varphi \let\varphi\old", r"\phi\varphi", r"\varphi\phi"),
        (r"\def\a{x} \begin{center} \def\a{y} \gdef\b{z} \end{center}", r"\a\b", "xz"),
        (r"\ifx\web\undefined \def\a{x} \else \def\a{y} \fi", r"\a", "x"),
        (r"\ifdefined\web \def\a{y} \else \def\a{x} \fi \ifdefined\web \def\a{z} \fi", r"\a", "x"),
        (r"\newtoggle{long} \toggletrue{long} \iftoggle{long}{\def\a{x}}{\def\a{y}}", r"\a", "x"),
        (r"\def\a{x} \ifx\a\undefined \def\a{y} \fi", r"\a", "x"),
        (r"\def\d{\@star@or@long\d@} \def\d@#1{\renew@command#1} \d*\a[1]{#1#1}", r"\a b", "bb"),
        (r"\usepackage{absent}", r"\unknown{a}", r"\unknown{a}"),
    ],
)
def test_expansion(definitions, use, expected):
    assert read(rf"{definitions} \[{use}\]") == ([expected], [])


@pytest.mark.parametrize(
    "text",
    [
        r"\def\blind{0} \if0\blind @ \fi \if1\blind \[b\] \fi",
        r"Use \code{frame$column} and $x$. @",
        r"\if0 \[b\] \fi @",
        r"\expandafter\let\csname ifdraft\endcsname\iffalse \ifdraft \[b\] \fi @",
        r"\newcommand{\bcom}{\begin{comment}} @ \bcom \[b\] \end{comment}",
        r"\newenvironment{code}{\verbatim}{\endverbatim} \begin{code} $ % \end{code} @",
        r"\excludecomment{draft} \begin{draft} \[b\] \end{draft} @",
        r"\includecomment{comment} \begin{comment} @ \end{comment}",
        r"\lstinline|$| \url{a%20b} \mintinline{sh}|$| @",
        r"\ifpdf \iffalse \ifunknown \[b\] \fi \iff \fi @ \fi",
        r"\newcommand{\runs}{} We used $\runs$ runs. @",
        r"\def\size{\ifx\font\undefined \else \size \fi} \size @",
        r"\def\loop#1{\loop{#1}} \loop{@}",
        r"\NewEnviron{eq}{\[\BODY\]} \begin{eq}a\end{eq}",
        r"\NewDocumentEnvironment{eq}{O{a} b}{\[#1#2\]}{} \begin{eq}\end{eq}",
        r"\newcommand{\chapterwide}[1]{#1} \chapterwide{" + "Many words. " * 20_000 + "@}",
        r"\begin{tikzpicture} \def\x{2} \draw ($(a)$); \end{tikzpicture} @",
    ],
    ids=lambda text: text[:50],
)
def test_one_display_is_typeset_and_nothing_is_amiss(text):
    displays, problems = read(text.replace("@", r"\[a\]"))
    assert (set(displays), problems) == ({"a"}, [])


@pytest.mark.parametrize("opening", [r"\iffalse", r"\begin{verbatim}", r"\begin{comment}"])
def test_what_is_never_closed_hides_nothing(opening):
    displays, [problem] = read(rf"\[a\] {opening} \[b\]")
    assert displays == ["a", "b"]
    assert "so the text after it was read" in problem


def test_an_environment_may_use_the_commands_behind_another():
    assert read(r"\newenvironment{eq}{\align}{\endalign} \begin{eq}a\end{eq}")[0] == [
        r"\begin:aligna\end:align"
    ]


@pytest.mark.parametrize(
    "text",
    [
        r"\[ \ifunknown a \else b \fi \]",
        r"\ifunknown \def\a{x} \else \def\a{y} \fi \[\a\]",
        r"\ifthenelse{\boolean{unknown}}{\def\a{x}}{\def\a{y}} \[\a\]",
    ],
)
def test_a_test_that_cannot_be_decided_is_not_guessed(text):
    [display], _ = read(text)
    assert FAULT in display or r"\ifunknown" in display


def test_customary_shorthands_need_no_style_file():
    assert read(r"\usepackage{absent} \beq a \eeq") == ([r"\begin:equationa\end:equation"], [])


def test_a_display_whose_environment_is_unknown_is_named():
    displays, [problem] = read(r"\usepackage{absent} \begin{own} a &= b \\ &= \frac12 \end{own}")
    assert displays == []
    assert "a formula was not checked" in problem


def test_a_stray_dollar_loses_no_display_in_silence():
    displays, problems = read("Pay $5. $$a$$ \n\n Pay $6. \\[b\\]")
    assert displays == ["b"]
    assert len(problems) == 2
