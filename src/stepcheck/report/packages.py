"""Rewrites the commands of common packages, and of layout, into the LaTeX that the MathML converter knows."""

import re

TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S", re.DOTALL)
OPTION = re.compile(r"\*?(?:<[\d+,.-]*>)?(?:\[([^\[\]]*)\])?")  # a star, beamer's slides, and an option
DOLLARS = re.compile(r"(?<!\\)\$|\\[()]")
SIZED_FENCE = re.compile(r"(\\[Bb]igg?[lmr]?)\s*\\([lr]?[Vv]ert|[lr]angle)(?![A-Za-z])")
FENCES = {"vert": "|", "Vert": "‖", "langle": "⟨", "rangle": "⟩"}
ROW_END = re.compile(r"\\\\\*?(?:\[ *-?(?:[\d.]+ *[a-z]{2}|[\d.]*\\[a-z]+) *\])?")
# The start or the end of an environment that only arranges rows, with its settings.
ARRANGING = re.compile(
    r"\\begin\{(?:x?alignat|alignedat|IEEEeqnarray|empheq)\*?\} *(?:\[[^\]]*\])? *\{[^{}]*\}"
    r"|\\(?:begin|end)\{(?:(?:fl|x)?align(?:ed)?(?:at)?|(?:IEEE|sub)?eqnarray|gather(?:ed)?|multlined?|split"
    r"|equation|d(?:isplay)?math|empheq)\*?\}(?:\[[tbc]\])?"
)
VARIANT = re.compile(r"\\(begin|end)\{(?:d?(cases)|([pbBvV])(?:small)?matrix)\*?\}(?:(?<=\*\})\[[lcr]\])?")


def _each(names: str, meaning: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), meaning)


WORDS = {
    **_each("allowbreak hfill hline middle nolimits pause protect qed qty raggedright relax xspace", ""),
    **{name: rf"\operatorname{{{name}}}" for name in ("arg", "diag", "erf", "rank", "tr", "Tr")},
    **{name: rf"\mathbb{{{name}}}" for name in "ENRZ"},
    "cr": r"\\",
    **_each("grad gradient", r"\nabla"),
    "cross": r"\times",
    "curl": r"\nabla\times",
    "divergence": r"\nabla\cdot",
    "laplacian": r"\nabla^2",
    "vcentcolon": ":",
    "vdot": r"\cdot",
}
# Each number stands for an argument, and #0 for the option. What is not shown is taken all the same.
TEMPLATES = {
    **_each("ensuremath lefteqn only onslide uncover visible", "{#1}"),
    **_each("raisebox scalebox", r"\text{#2}"),
    **_each("nicefrac sfrac", "{{#1}/{#2}}"),
    **_each("eqref ref", r"\text{(#1)}"),
    **_each("intertext shortintertext", r"\text{#1}"),
    "abs": r"{\left|#1\right|}",
    "norm": r"{\left\|#1\right\|}",
    **_each("Braket braket ev expval", r"{\left\langle #1\right\rangle}"),
    **_each("matrixel mel", r"{\left\langle #1|#2|#3\right\rangle}"),
    **_each("comm commutator", r"{\left[#1,#2\right]}"),
    "order": r"O{\left(#1\right)}",
    "slashed": r"{\not{#1}}",
    "Aboxed": r"\boxed{#1}",
    "Bar": r"\bar{#1}",
    "cancelto": r"\cancel{#2}^{#1}",
    "SI": r"{#1\,\mathrm{#2}}",
    "vb": r"\mathbf{#1}",
}
DERIVATIVES = {"dv": "d", "derivative": "d", "pdv": r"\partial "}
TEXTS = ("text", "textnormal", "textrm", "hbox", "mbox")
TEXT_STYLE = re.compile(
    r"\\(?:text(?:bf|it|rm|sc|sf|tt)?|emph|[hm]box|tiny|small|bf|it|rm)(?![A-Za-z])"
    r"|\\(?:color|textcolor|raisebox|scalebox) *\{[^{}]*\}"
)
TEXT_SIGNS = {r"\qquad": " ", r"\quad": " ", r"\,": " ", "~": " ", r"\ldots": "…", r"\dots": "…"}


def in_core_latex(latex: str) -> str:
    latex = SIZED_FENCE.sub(
        lambda found: found[1] + FENCES.get(found[2], FENCES.get(found[2][1:], "")), latex
    )
    latex = ARRANGING.sub(lambda found: found[0].partition("{")[0] + "{split}", latex)
    latex = VARIANT.sub(lambda found: rf"\{found[1]}{{{found[2] or found[3] + 'matrix'}}}", latex)
    latex = ROW_END.sub(r"\\\\", latex)
    pieces, done = [], 0
    while command := TOKEN.search(latex, done):
        pieces.append(latex[done : command.start()])
        meaning, done = _meaning(command[0], latex, command.end())
        pieces.append(meaning)
    return "".join(pieces).strip() or "{}"


def _meaning(token: str, latex: str, end: int) -> tuple[str, int]:
    """Of the token that ends at `end`, and where its arguments end."""
    name = token[1:]
    if name in WORDS:
        return f" {WORDS[name]} ", end
    if name in TEXTS:
        words, end = _argument(latex, end)
        return _text(words), end
    if name not in TEMPLATES and name not in DERIVATIVES:
        return token, end
    option = OPTION.match(latex, end)
    assert option
    arguments, end = [option[1] or ""], option.end()
    template = TEMPLATES.get(name) or _derivative(DERIVATIVES[name], arguments[0], latex, end)
    if name == "braket" and latex.startswith("{", _argument(latex, end)[1]):
        template = template.replace("#1", "#1|#2")
    for _ in range(int(max(re.findall(r"#(\d)", template)))):
        argument, end = _argument(latex, end)
        arguments.append(argument)
    if name == "Aboxed":  # it holds the tab of its row
        arguments[1] = arguments[1].replace("&", " ", 1)
    return in_core_latex(re.sub(r"#(\d)", lambda found: arguments[int(found[1])], template)), end


def _derivative(d: str, order: str, latex: str, end: int) -> str:
    """With one argument it is the operator alone."""
    power = "^{#0}" * bool(order)
    above, below = ("#1", "#2") if latex.startswith("{", _argument(latex, end)[1]) else ("", "#1")
    return rf"\frac{{{d}{power} {above}}}{{{d} {below}{power}}}"


def _argument(latex: str, start: int) -> tuple[str, int]:
    """A group without its braces, or else one token; and where it ends."""
    depth = 0
    for token in TOKEN.finditer(latex, start):
        start = start if depth else token.end()
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 0:
            return latex[start : token.start()] if token[0] == "}" else token[0], token.end()
        if depth < 0:
            break
    raise ValueError("an argument is missing")


def _text(words: str) -> str:
    """The converter shows all that stands in a text as it was typed, its formulas too."""
    parts = DOLLARS.split(words)
    for index, part in enumerate(parts):
        if index % 2:
            parts[index] = f"{{{in_core_latex(part)}}}"
            continue
        part = re.sub(r"(?<!\\)[{}]", "", TEXT_STYLE.sub("", part))
        for written, sign in TEXT_SIGNS.items():
            part = part.replace(written, sign)
        parts[index] = part and rf"\text{{{part}}}"
    shown = [part for part in parts if part]
    return shown[0] if len(shown) == 1 else f"{{{''.join(shown)}}}"
