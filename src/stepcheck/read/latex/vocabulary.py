"""The commands that we know. To teach the reader a function, add it to `FUNCTIONS`."""

import unicodedata


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon
    phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"""
LETTERS = commands(_GREEK + " varepsilon vartheta varkappa varpi varrho varsigma varphi ell hbar")
ACCENTS = commands("bar hat tilde dot ddot check breve")
ALPHABETS = {r"\mathcal": "cal", r"\mathscr": "scr", r"\mathfrak": "frak"}

_CIRCULAR = ["sin", "cos", "tan", "cot", "sec", "csc"]
INVERSES = {name + h: f"a{name}{h}" for name in _CIRCULAR for h in ("", "h")} | {"erf": "erfinv"}

# LaTeX's name for a function, or the word in \operatorname, and SymPy's.
FUNCTIONS = {
    **{name: name for name in INVERSES},
    **{prefix + name: INVERSES[name] for name in INVERSES if name != "erf" for prefix in ("a", "ar", "arc")},
    **{name: name for name in ("exp", "log", "erfc", "erfi", "arg", "sign", "Ei", "Si", "Ci", "gcd", "lcm")},
    "ln": "log",
    "lg": "log",
    "sgn": "sign",
    "Re": "re",
    "Im": "im",
    "max": "Max",
    "min": "Min",
    "cosec": "csc",
    "cosech": "csch",
    "tg": "tan",
    "ctg": "cot",
    "arctg": "atan",
    "sh": "sinh",
    "ch": "cosh",
    "Erf": "erf",
    "Erfc": "erfc",
    "Ai": "airyai",
    "Bi": "airybi",
    "Li": "polylog",
    "sinc": "sinc",
    "Arg": "arg",
    "Log": "log",
    "real": "re",
    "imaginary": "im",
}
# Letters that name a function when they are called: (letter, subscripts, arguments).
STANDARD_CALLS = {("Gamma", 0, 1): "gamma", ("zeta", 0, 1): "zeta", ("B", 0, 2): "beta"}
# The same, but these letters as often mean something else: such a reading can only confirm a step.
CUSTOMARY_CALLS = {
    **{(name, 0, 1): "Heaviside" for name in ("Theta", "theta")},
    **{(name, 1, 1): "bessel" + name.lower() for name in "JYIK"},
    ("P", 1, 1): "legendre",
    ("H", 1, 1): "hermite",
    ("T", 1, 1): "chebyshevt",
    ("L", 1, 1): "laguerre",
    ("Gamma", 0, 2): "uppergamma",
    ("gamma", 0, 2): "lowergamma",
    ("zeta", 0, 2): "zeta",
    ("psi", 0, 1): "digamma",
    ("W", 0, 1): "LambertW",
    ("beta", 0, 2): "beta",
    ("H", 0, 1): "normal_tail",
    ("Phi", 0, 1): "normal_cdf",
    ("sigma", 0, 1): "logistic",
}

EQUALS, DEFINES, DEFINED_BY, APPROXIMATELY = "=", ":=", "=:", r"\approx"
INEQUALITIES = {"<": "<", ">": ">", r"\le": "<=", r"\ge": ">=", r"\ne": "!="}
RELATIONS = frozenset({EQUALS, DEFINES, DEFINED_BY, APPROXIMATELY, "?=", *INEQUALITIES}) | commands(
    """equiv sim simeq propto cong asymp ll gg lesssim gtrsim in notin subset subseteq supset supseteq to
    leftarrow mapsto doteq prec preceq succ succeq perp leftrightarrow rightleftharpoons not"""
)
CONNECTIVES = {
    **dict.fromkeys(commands("implies Rightarrow Longrightarrow therefore leadsto"), "implies"),
    **dict.fromkeys(commands("iff Leftrightarrow Longleftrightarrow Leftarrow impliedby"), "iff"),
    r"\forall": "for all",
    r"\exists": "there exists",
    r"\because": "because",
    r"\land": "and",
}
SIGNS = frozenset({"+", "-", r"\pm", r"\mp"})
TIMES = frozenset({r"\cdot", r"\times", "*"})
OPERATORS = SIGNS | TIMES | {"/", r"\div"}
BIG_OPERATORS = commands("int sum prod lim")
BRACKETS = {"(": ")", "[": "]", r"\{": r"\}", r"\lvert": r"\rvert", r"\lfloor": r"\rfloor"}
BRACKETS |= {r"\lceil": r"\rceil", r"\langle": r"\rangle"}
CLOSING = frozenset(BRACKETS.values())

_SPELLINGS = {
    r"\le": r"\leq \leqslant \leqq ≤ ⩽",
    r"\ge": r"\geq \geqslant \geqq ≥ ⩾",
    r"\ne": r"\neq ≠",
    "<": r"\lt",
    ">": r"\gt",
    DEFINES: r"\coloneqq \coloneq \triangleq \defeq \eqdef ≔",
    DEFINED_BY: r"\eqqcolon \eqcolon",
    APPROXIMATELY: r"≈ \thickapprox \approxeq",
    r"\equiv": "≡",
    r"\to": r"\rightarrow \longrightarrow →",
    r"\leftarrow": r"\gets \longleftarrow",
    r"\implies": "⇒ ⟹",
    r"\in": "∈",
    r"\dots": r"\ldots \cdots \dotsb \dotsc \dotsm \dotso \hdots … ⋯",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac \flatfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\bar": r"\overline \widebar",
    r"\hat": r"\widehat",
    r"\tilde": r"\widetilde",
    r"\cdot": r"\cdotp \centerdot · ⋅",
    r"\times": "×",
    "*": r"\ast \star",
    "-": "− –",
    "'": "′ ’",
    "|": r"\vert",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "(": r"\lparen",
    ")": r"\rparen",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    r"\\": r"\cr \newline",
    r"\quad": r"\qquad \hfill",
    r"\infty": "∞",
    r"\int": r"∫ \intop",
    r"\sum": "∑",
    r"\partial": "∂",
    r"\pm": "±",
    r"\pi": r"\uppi",
    r"\hbar": r"\hslash ħ ℏ",
    r"\i": r"\imath",
}
SYNONYMS = {other: usual for usual, others in _SPELLINGS.items() for other in others.split()} | {
    unicodedata.lookup(
        f"GREEK {'CAPITAL' if name[0].isupper() else 'SMALL'} LETTER {name.upper().replace('MBD', 'MD')}"
    ): "\\" + name
    for name in _GREEK.split()
}

NOT_SCALAR = {
    **dict.fromkeys(commands("mathbf boldsymbol bm vec bf pmb vb va vu underline"), "a vector or a matrix"),
    **dict.fromkeys(commands("langle expval ev braket bra ket mel"), "an average or an inner product"),
    **dict.fromkeys(commands("nabla grad curl laplacian dagger otimes comm circ top"), "an operator"),
    **dict.fromkeys(commands("Tr tr det | lVert Vert norm"), "a trace, a determinant or a norm"),
    **dict.fromkeys(commands("mathbb Pr mid"), "an expectation, a probability or a set"),
}
