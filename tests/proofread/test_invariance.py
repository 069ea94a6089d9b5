"""Renaming letters, or adding text that has nothing to do with a step, changes no verdict."""

import re

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

# A capital in angle brackets is a letter to be chosen.
TEXTS = [
    r"\[ <A>^2 + <A> <B> + <B>^2 = (<A>+<B>)^2 - <A> <B> = 1 - <A> <B> \]",
    r"Since $<A> + <B> = 1$, \[ <A>^2 + <A> <B> + <B>^2 = (<A>+<B>)^2 - <A> <B> = 1 - 2 <A> <B> \]",
    r"\begin{align} <C> &= (<A>+<B>)^2 - <B>^2 \\ <C> &= "
    r"<A>^2 + 2 <A> <B> \\ <C> &= <A>^2 - 2 <A> <B> \end{align}",
    r"\[ <A> <B> + 3 <C> = 5 \implies <A> = \frac{5 - 3 <C>}{<B>} \implies <C> = \frac{5 + <A> <B>}{3} \]",
    r"Let $<C> = <A>^3 + <B> <A>$. Then \[ \frac{\partial <C>}{\partial <A>} = 2 <A>^2 + <B> \]",
    r"\[ \int_0^{<B>} <A>^2 \, d<A> = \frac{<B>^3}{3} \] \[ <C>^2 = <C> + 1 \]",
]
# Every letter but those that notation itself gives a meaning: d, e, i, j, o and the capitals of E[X] and
# O(x).
LETTERS = [
    *"abcfghklmnpqrstuvwxyz",
    *"ABCDFGKLMNRSUVWXYZ",
    r"\alpha ",
    r"\beta ",
    r"\lambda ",
    r"\psi ",
    r"\theta ",
]
UNRELATED = [
    "The weather was fine, and the false starts of the morning were forgotten.",
    r"Let $\Xi = \Upsilon^2 + 1$. Then \[ \Xi \Upsilon = \varkappa . \]",
    r"\section{Aside} Suppose that $\Upsilon > 3$ is an integer.",
    r"\begin{example} Let $<A> = 2$ and $<B> = <A>$. \end{example}",
]


def spelt(text, letters):
    return re.sub("<([ABC])>", lambda found: letters["ABC".index(found[1])], text)


@settings(max_examples=40, deadline=None, derandomize=True, phases=[Phase.generate])
@given(
    st.sampled_from(TEXTS),
    st.lists(st.sampled_from(LETTERS), min_size=3, max_size=3, unique=True),
    st.lists(st.sampled_from(UNRELATED), max_size=3, unique=True),
    st.lists(st.sampled_from(UNRELATED), max_size=2, unique=True),
)
def test_a_verdict_does_not_depend_on_letters_or_on_unrelated_text(steps, text, letters, before, after):
    def verdicts(document, line):
        return [(one.result.holds, one.wrong) for one in steps(document) if one.step.line == line]

    expected = verdicts(spelt(text, "abc"), 1)
    assert any(holds or wrong for holds, wrong in expected)
    assert verdicts(spelt("\n\n".join([*before, text, *after]), letters), 2 * len(before) + 1) == expected
