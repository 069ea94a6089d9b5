"""The commands that we know. To teach the reader a function, add it to `FUNCTIONS`."""

import unicodedata


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon
    phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"""
LETTERS = commands(_GREEK + " varepsilon vartheta varkappa varpi varrho varsigma varphi ell hbar")
ACCENTS = commands("bar hat tilde dot ddot dddot check breve acute grave mathring")
ALPHABETS = {r"\mathcal": "cal", r"\mathscr": "scr", r"\mathfrak": "frak", r"\mathbb": "bb"}
ALPHABETS |= {r"\mathbf": "bm", r"\vec": "vec"}

SPACES = commands(", ; : > thinspace medspace thickspace enspace enskip space") | {"~", "\\ "}
IGNORED = commands(
    """! displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag qedhere qed relax
    protect strut mathstrut allowbreak nobreak negthinspace negmedspace negthickspace small footnotesize
    normalsize large Large LARGE huge Huge scriptsize tiny it mit xspace hline hdashline / displaybreak pause
    centering par noindent allowdisplaybreaks smallskip medskip bigskip linebreak nolinebreak unskip - *
    checkmark blacksquare normalfont displaylimits leavevmode footnotemark phantomsection hidewidth"""
)


def is_letter(text: str) -> bool:
    return (len(text) == 1 and text.isascii() and text.isalpha()) or text in LETTERS


CIRCULAR = ("sin", "cos", "tan", "cot", "sec", "csc")
INVERSES = {name + h: f"a{name}{h}" for name in CIRCULAR for h in ("", "h")} | {"erf": "erfinv"}

_OTHER_NAMES = {"log": "ln lg Log Ln", "sign": "sgn", "re": "Re real", "im": "Im imaginary", "Max": "max"}
_OTHER_NAMES |= {"Min": "min", "sin": "sen", "csc": "cosec", "csch": "cosech", "tan": "tg", "cot": "ctg"}
_OTHER_NAMES |= {"atan": "arctg", "acot": "arcctg", "acsc": "arccosec", "sinh": "sh", "cosh": "ch"}
_OTHER_NAMES |= {"coth": "ctgh", "erf": "Erf", "erfc": "Erfc", "erfinv": "inverf", "erfcinv": "inverfc"}
_OTHER_NAMES |= {"airyai": "Ai", "airybi": "Bi", "polylog": "Li", "arg": "Arg angle ph", "Abs": "abs"}
_OTHER_NAMES |= {"ceiling": "ceil", "logistic": "sigmoid expit", "relu": "ReLU relu"}
# LaTeX's name for a function, or the word in \operatorname, and SymPy's.
FUNCTIONS = {
    **{name: name for name in INVERSES},
    **{
        prefix + name: INVERSES[name]
        for name in INVERSES
        if name != "erf"
        for prefix in ("a", "ar", "arc", "Arc")
    },
    **{name: name for name in ("exp", "log", "erfc", "erfi", "arg", "sign", "Ei", "Si", "Ci", "gcd", "lcm")},
    **{name: name for name in ("sinc", "floor", "li", "Shi", "Chi", "logit", "softplus")},
    **{word: name for name, spellings in _OTHER_NAMES.items() for word in spellings.split()},
}
# Words that act on a matrix, and on random variables.
ARRAY_WORDS = {"tr": "tr", "Tr": "tr", "trace": "tr", "Trace": "tr", "det": "det", "Det": "det"}
ARRAY_WORDS |= {"diag": "diag", "Diag": "diag", "vec": "vec", "rank": "rank", "softmax": "softmax"}
ARRAY_WORDS |= {"grad": "grad", "div": "div", "curl": "curl", "rot": "curl"}
MOMENT_WORDS = {word: name for name in ("Var", "Cov", "Corr") for word in (name, name.lower(), name.upper())}
MOMENT_WORDS |= {"Cor": "Corr", "cor": "Corr"}
PROBABILITY_WORDS = frozenset({"Pr", "Prob", "prob"})
KNOWN_WORDS = frozenset({*FUNCTIONS, *ARRAY_WORDS, *MOMENT_WORDS, *PROBABILITY_WORDS, "KL"})
# They act on the rest of their term, in ways that we do not work out.
SELECTORS = frozenset(word[1:] for word in commands("max min sup inf argmax argmin limsup liminf plim"))
SELECTORS |= {"ext", "extr", "dim", "deg", "ker"}


EQUALS, DEFINES, DEFINED_BY, APPROXIMATELY = "=", ":=", "=:", r"\approx"
EQUATING = (EQUALS, DEFINES, DEFINED_BY, r"\equiv")
INEQUALITIES = {"<": "<", ">": ">", r"\le": "<=", r"\ge": ">=", r"\ne": "!="}
ORDERINGS = INEQUALITIES.keys() - {r"\ne"}
COMPARISONS = INEQUALITIES | {EQUALS: "=="}
RELATIONS = frozenset({EQUALS, DEFINES, DEFINED_BY, APPROXIMATELY, "?=", *INEQUALITIES}) | commands(
    """equiv sim simeq propto cong asymp ll gg lesssim gtrsim in notin subset subseteq supset supseteq to
    leftarrow mapsto doteq prec preceq succ succeq perp leftrightarrow rightleftharpoons not ni subsetneq
    hookrightarrow longmapsto longleftrightarrow lessapprox gtrapprox nleq ngeq lessgtr gtrless nsim models
    vdash nmid vDash succcurlyeq preccurlyeq triangleleft lhd rhd rightsquigarrow"""
)
CONNECTIVES = {
    **dict.fromkeys(commands("implies Rightarrow Longrightarrow therefore leadsto Downarrow"), "implies"),
    **dict.fromkeys(commands("iff Leftrightarrow Longleftrightarrow Leftarrow impliedby Updownarrow"), "iff"),
    r"\forall": "for all",
    r"\exists": "there exists",
    r"\because": "because",
    r"\land": "and",
}
SIGNS = frozenset({"+", "-", r"\pm", r"\mp"})
TIMES = frozenset({r"\cdot", r"\times", "*"})
OPERATORS = SIGNS | TIMES | {"/", r"\div"}
PRODUCTS = {r"\otimes": "kron", r"\odot": "hadamard", r"\circ": "hadamard", r"\wedge": "cross"}
DOTS = commands("dots vdots ddots")
BIG_OPERATORS = commands("int oint sum prod lim")
# LaTeX's own commands that are no quantity. Any other command is taken for a macro whose definition we lack.
PUNCTUATION = commands(
    """oplus ominus oslash cap cup vee lor neg lnot setminus backslash smallsetminus sqcup sqcap uplus amalg
    bigcup bigcap bigoplus bigotimes bigwedge bigvee bigsqcup bigodot coprod bullet diamond triangle boxtimes
    rtimes ltimes wr colon vdots ddots dots top bot dagger ddagger intercal prime sharp flat square Box
    uparrow downarrow searrow nearrow Uparrow circledast emptyset varnothing atop over choose bmod pmod mid
    parallel nabla partial infty frac binom sqrt overset underset stackrel text begin tag quad ket bra pFq
    input include includegraphics ref eqref cite item raisebox rule multicolumn underbrace underline d e i"""
)
BRACKETS = {"(": ")", "[": "]", r"\{": r"\}", r"\lvert": r"\rvert", r"\lfloor": r"\rfloor"}
BRACKETS |= {r"\lceil": r"\rceil", r"\langle": r"\rangle", r"\lVert": r"\rVert"}
CLOSING = frozenset(BRACKETS.values())

_SPELLINGS = {
    r"\le": r"\leq \leqslant \leqq ≤ ⩽",
    r"\ge": r"\geq \geqslant \geqq ≥ ⩾",
    r"\ne": r"\neq ≠",
    r"\|": r"\Vert ‖ ∥",
    r"\mid": "∣",
    ":": r"\vcentcolon \colon \ordinarycolon",
    r"\div": "÷",
    "/": r"⁄ ∕ \slash",
    r"\mp": "∓",
    r"\sim": r"∼ \thicksim",
    r"\simeq": "≃",
    r"\propto": r"∝ \varpropto",
    r"\ll": "≪",
    r"\gg": "≫",
    r"\nabla": r"∇ \gradient \triangledown \bigtriangledown",
    r"\prod": "∏",
    r"\oint": r"∮ \oiint",
    r"\langle": "⟨ 〈",
    r"\rangle": "⟩ 〉",
    r"\lfloor": "⌊",
    r"\rfloor": "⌋",
    r"\lceil": "⌈",
    r"\rceil": "⌉",
    r"\otimes": "⊗",
    r"\odot": "⊙",
    r"\circ": "∘",
    r"\cap": "∩",
    r"\cup": "∪",
    r"\top": r"⊤ \intercal",
    r"\dagger": r"† \dag",
    r"\iff": "⇔ ⟺",
    r"\forall": "∀",
    r"\ell": "ℓ",
    r"\Re": "ℜ",
    r"\Im": "ℑ",
    r"\Delta": r"∆ \vartriangle \bigtriangleup",
    r"\epsilon": r"ϵ \eps",
    r"\vartheta": "ϑ",
    r"\phi": "ϕ",
    r"\varrho": "ϱ",
    r"\mathbf": r"\symbfup \mathbold",
    r"\mathbb": r"\Bbb \mathds \mathbbm \symbb",
    r"\mathcal": r"\cal \symcal",
    r"\check": r"\widecheck",
    r"\setminus": r"\backslash",
    "<": r"\lt",
    ">": r"\gt",
    DEFINES: r"\coloneqq \coloneq \triangleq \defeq \eqdef \Coloneq \Coloneqq ≔",
    DEFINED_BY: r"\eqqcolon \eqcolon",
    APPROXIMATELY: r"≈ \thickapprox \approxeq",
    r"\equiv": "≡",
    r"\to": r"\rightarrow \longrightarrow →",
    r"\leftarrow": r"\gets \longleftarrow",
    r"\implies": "⇒ ⟹",
    r"\in": "∈",
    r"\dots": r"\ldots \cdots \dotsb \dotsc \dotsi \dotsm \dotso \hdots … ⋯",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac \flatfrac \ifrac",
    r"\binom": r"\dbinom \tbinom",
    r"\bar": r"\overline \widebar \overbar \Bar",
    r"\hat": r"\widehat \Hat",
    r"\dot": r"\Dot",
    r"\ddot": r"\Ddot",
    r"\vec": r"\Vec",
    r"\bmod": r"\mod",
    r"\tilde": r"\widetilde \Tilde",
    r"\cdot": r"\cdotp \centerdot · ⋅ ∙ \vdot \dotproduct",
    r"\times": r"× \cross \crossproduct",
    "*": r"\ast \star ∗",
    "-": "− – ‐",
    "'": "′ ’",
    "|": r"\vert",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "(": r"\lparen \lgroup",
    ")": r"\rparen \rgroup",
    ".": "。",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    r"\\": r"\cr \newline",
    r"\quad": r"\qquad \hfill",
    r"\infty": "∞",
    r"\int": r"∫ \intop \intl",
    r"\sum": r"∑ \suml",
    r"\partial": "∂",
    r"\pm": "±",
    r"\hbar": r"\hslash ħ ℏ",
    r"\i": r"\imath \jmath \iunit \mathi \ii \iu \mi \rmi",
    r"\e": r"\expe \eu \mathe \me \ee \rme",
    r"\d": r"\dif \rmd \ud \mathd \odif",
}
SYNONYMS = {other: usual for usual, others in _SPELLINGS.items() for other in others.split()} | {
    unicodedata.lookup(
        f"GREEK {'CAPITAL' if name[0].isupper() else 'SMALL'} LETTER {name.upper().replace('MBD', 'MD')}"
    ): "\\" + name
    for name in _GREEK.split()
}
SYNONYMS |= {rf"\{'Up' if letter[1].isupper() else 'up'}{letter[1:].lower()}": letter for letter in LETTERS}
SYNONYMS |= {rf"\var{name}": "\\" + name for name in _GREEK.split() if name[0].isupper()}

_KNOWN = frozenset().union(
    LETTERS,
    ACCENTS,
    ALPHABETS,
    RELATIONS,
    CONNECTIVES,
    OPERATORS,
    PRODUCTS,
    BIG_OPERATORS,
    PUNCTUATION,
    BRACKETS,
    CLOSING,
)


def is_unknown(text: str) -> bool:
    """Whether a command can only be a word of the author's, such as \\loss or \\Tr."""
    return text[:1] == "\\" and text[1:].isalpha() and text not in _KNOWN and text[1:] not in FUNCTIONS
