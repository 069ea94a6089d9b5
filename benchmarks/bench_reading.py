"""Reading alone: from a file to its blocks, and on to the tokens of every formula."""

import time
from functools import partial
from pathlib import Path

from harness import Case

PROSE = "The walker returns to the origin sooner or later, although the mean time for that is infinite.\n"
DERIVATION = r"""Let $x > 0$ and $a_n \in \R$. By \eqref{eq:first}, the \emph{mean} is
\begin{align}
  \avg{x^2} &= \int_0^\infty x^2 e^{-a x} \, dx \\ % by parts
    &= \frac{2}{a^3} .
\end{align}
"""
MACROS = r"\newcommand{\R}{\mathbb{R}} \newcommand{\avg}[1]{\left\langle #1 \right\rangle}" + "\n"


def read(name, paragraph, cut):
    """Seconds for 1 MB."""
    from stepcheck.read.documents import read_document
    from stepcheck.read.documents.blocks import Display, Inline, Prose

    path = Path(name)
    path.write_text(MACROS + (paragraph + "\n") * (1_000_000 // len(paragraph)))
    start = time.process_time()
    for block in read_document(path).blocks:
        for part in block.content if isinstance(block, Prose) else [block]:
            if cut and isinstance(part, Inline | Display):
                assert part.tokens
    return time.process_time() - start


CASES = [
    Case(feature, "library", "1 MB", partial(read, name, paragraph, cut))
    for feature, name, paragraph, cut in [
        ("read LaTeX prose", "a.tex", PROSE * 5, False),
        ("read LaTeX derivations", "a.tex", PROSE * 2 + DERIVATION, False),
        ("read LaTeX derivations, to tokens", "a.tex", PROSE * 2 + DERIVATION, True),
        ("read Markdown derivations, to tokens", "a.md", PROSE * 2 + DERIVATION, True),
    ]
]
