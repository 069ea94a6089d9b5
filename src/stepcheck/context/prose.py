"""Every English cue by which the words around a formula say what it is for.

In the words given here, each formula stands as a `$`. A cue is a whole phrase, attached to the formula.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache


class Mood(StrEnum):
    PLAIN = "plain"
    NAMING = "naming"  # "let", "define": it holds from here on
    SUPPOSING = "supposing"  # "if", "when": it holds for the moment
    POSING = "posing"  # "solve", "satisfies": it is a condition on its symbols
    DERIVING = "deriving"  # "so", "gives": it follows from what went before


class Move(StrEnum):
    """What words may do to the last result."""

    OPTIMUM = "optimum"
    MOTION = "motion"  # of which it is the Lagrangian
    REST = "rest"
    MINUS_LOG = "minus log"
    LOG = "log"


class Topic(StrEnum):
    """What a section may speak of, for which the rules of numbers differ."""

    COMMUTING = "commuting"  # matrices that do
    ANTICOMMUTING = "anticommuting"  # numbers that do
    RESIDUES = "residues"  # or finite fields
    SPACETIME = "spacetime"
    SCALES = "scales"  # of maps and drawings, on which an inch is a mile


STATING = (Mood.NAMING, Mood.SUPPOSING, Mood.POSING)  # what is said so is no claim


@dataclass(frozen=True)
class Cues:
    mood: Mood = Mood.PLAIN
    contrast: bool = False  # "similarly", "in the other case": it may differ from a formula like it
    only_supposes: bool = False  # nothing but an "if" suggests another case
    reworks: bool = False  # "simplifying", "rearranging": nothing new goes into it
    disowned: bool = False  # the text does not say that it is true of ordinary numbers
    rough: bool = False  # it is meant to hold only roughly
    trial: bool = False  # values are being tried out, and may not fit
    opens: bool = False  # it stands before an arrow, and after none
    alternative: bool = False  # "or" follows it
    after_or: bool = False  # "or" stands before it in its sentence


def _phrases(text: str) -> str:
    """Alternatives separated by white space, with ~ for a space within one."""
    return "(?:" + "|".join(text.split()).replace("~", r"\s+") + ")"


def _cue(text: str, after: str = "") -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-]){_phrases(text)}(?![\w-]){after}", re.IGNORECASE)


_MOODS = {
    Mood.NAMING: _cue(
        r"""let(?!~us\b|~me\b|['’]s) letting define[sd]? defining denot\w+ put putting introduc\w+
        call(ed)? where with(?=\W*$) here(?=\W*$) writing abbreviat\w+ (we|now)~set set(?=\W*$)
        notation definition substitution(?=\W*$) ansatz guess try"""
    ),
    Mood.SUPPOSING: _cue(
        r"""if when whenever unless provided suppos\w+ assum\w+ setting take taking choos\w+ pick\w* fix\w*
        given(?!~(by|as)) consider\w*"""
    ),
    Mood.POSING: _cue(
        r"""solve solving(?=\W*$) (solutions?|roots?)~(of|to)(?=[\w\s]*$) satisf\w+ obey\w* requir\w+
        demand\w* impos\w+ such~that s\.t subject~to want wish must seek iff determined~by
        characteri[sz]ed~by for~which whether hypothesis"""
    ),
    Mood.DERIVING: _cue(
        r"""so thus hence therefore then consequently whence gives? giving yield\w* gets? getting obtain\w*
        (we|one)~ha(ve|s) (we|one|to)~finds? becomes? impl(y|ies|ying) follows leads?~to leading~to
        reduces?~to simplif\w+ rearrang\w+ expand\w* rewrit\w+ equivalent(ly)? i\.e ie that~is
        (be|is)~(written|expressed) results?~in resulting~in arriv\w+~at left~with leaves conclude deduce
        finally means works?~out recover\w*
        in~other~words or(?=\W*$) (we|to)~see~that (solutions?|roots?)(~(is|are))?(?=\W*$)
        tak(e|ing)~(the~)?(\w+~)?(log\w*|expect\w+|deriv\w+|differentials?|roots?|traces?|transpose)"""
    ),
}
# These yield to a word of deriving that governs them, as in "simplifies to" and "we get the equation".
_WEAK_MOODS = {
    Mood.SUPPOSING: _cue(r"case for at of about from to along on into in substitut\w+ say", r"\W*$"),
    Mood.POSING: _cue(r"constraints? conditions? equations?(?=\W*$)"),
}
_GOVERNED = re.compile(r"\s+(?:(?:this|it|us|out)\s+)?(?:to|in|into)\W*", re.IGNORECASE)
_SO_THAT = re.compile(r"\s*,\s*such\s+that\W*")  # as in "we set t = 0, such that"
_SETTING = _cue("set setting", r"\s*$")
_ARROWS = re.compile("[⇒⟹→∴]|=>")
_WORKING = _cue(
    r"""solving substitut\w+ insert\w+ plugg\w+ combin\w+ dividing multiplying adding subtracting
    rearranging differentiating integrating expanding simplifying squaring collecting factori[sz]ing
    factoring cancel\w+"""
)
_PREPARING = re.compile(r"\W*(?:(?:now|then|by|on|after)\W+)?(?:\w+ing|with)\b", re.IGNORECASE)
_MOVES = {
    Move.OPTIMUM: _cue(
        r"""first[\s-]order~(\w+~)?conditions? FOCs? optimality~conditions? normal~equations?
        (m(ax|in)imi[sz]ed|m(ax|in)imum|optimum)~(\w+~){0,2}(at|when|by|for)(?=\W*$)"""
    ),
    Move.MOTION: _cue(r"Euler\W+Lagrange Lagrange\W*s?~equations? equations?~of~motion"),
    Move.REST: _cue(r"steady[\s-]states? equilibri(um|a) fixed~points?"),
    Move.MINUS_LOG: _cue(r"negative~log[\s-]*likelihood"),
    Move.LOG: _cue(r"log[\s-]*likelihood"),
}
_OPENING_PHRASE = re.compile(r"\W*(?:in|with|without|for|under|at)\b[^,]*,", re.IGNORECASE)
_DIFFERENTIATING = re.compile(r"derivative|gradient|differentiat|first[\s-]order|stationary", re.IGNORECASE)
_CONTRAST = _cue(
    r"""similar(ly)? likewise analog\w+ instead otherwise whereas while other(?!~words) another
    alternative\w* conversely (in|by)~contrast opposite revers\w+ respectively cases? same~way modif\w+
    replac\w+ chang\w+ new (?<!this\s)examples? instance swap\w* interchang\w+ unlike
    compar\w+ (re)?normali[sz](e|ing) rescal\w+"""
)
_SUPPOSING = _cue(r"if when(?!~\w+ing\b) suppos\w+ assum\w+")
_REWORKING = _cue(
    r"""simplif\w+ rearrang\w+ expand(s|ed|ing)? factor(ing|i[sz]\w+) distribut(e|ing) cross[\s-]multipl\w+
    (collect|combin|group)\w*~(like~|the~)?terms complet\w+~the~square
    (multipl|divid|add|subtract|squar)\w*~(\S+~){0,3}(both~sides|through(out)?)"""
)
_BRINGING_IN = _cue(
    r"""substitut\w+ plug\w* insert\w* us(e|es|ing) since because recall\w* not(e|ing) apply\w* Taylor
    equations system series about around order limit small large values? solv\w+ integrat\w+
    differentiat\w+ deriv\w+ the~(first|second|third|original|earlier)"""
)
_UNTRUE = _phrases(
    "wrong false incorrect erroneous absurd nonsense impossible invalid not~(true|valid|correct)"
)
_STATEMENT = _phrases(
    "identity equation formula result statement claim answer conclusion step rule proof argument"
)
_DISOWNING = _cue(
    rf"""{_UNTRUE}~(that|to~\w+(~that)?) (wrongly|incorrectly|erroneously|mistakenly|naively|falsely)
    {_UNTRUE}~(\w+~)?{_STATEMENT} not~the~case~that
    tempt\w+~to (might|may)~(\w+~)?(think|expect|guess|hope)
    (cannot|can't|not)~(write|say|conclude|hold|have(?=\W*($|\$)))
    (a|the|common)~(mistake|fallacy|contradiction|paradox|error~is) true~or~false disprove
    (mod|modulo|in~base|characteristic)~[\dp$]+ modular~arithmetic in~(binary|hexadecimal|octal)
    boolean~algebra finite~field (ordinal|cardinal)~(arithmetic|numbers?|addition) \w+-adic quaternions?
    grassmann anticommut\w+ (zeta|analytic)[\s-]+(function~)?(regulari[sz]ation|continuation)
    would~(imply|mean) formal~(sum|series|calculation|manipulation)"""
)
_RETRACTING = re.compile(
    rf"^[^.]{{0,60}}?\b(?:(?:is|are|be|was)\s+(?:\w+\s+){{0,2}}(?:{_UNTRUE}|"
    rf"not\s+(?:possible|satisfied))|contradict\w+|"
    r"(?:does|do|did|can)\s*(?:not|n't)\s+(?:hold|work|satisfy|make|"
    r"equal|match)|no\s+solutions?|fails|remainder|mod(?:ulo)?)\b"
    rf"|^\W*(?:{_UNTRUE}|no)\s*[.!,)]|^\s*\?",
    re.IGNORECASE,
)
_ROUGH = _cue(
    r"""(first|second|third|leading|lowest|linear|this|next|higher)[\s-]+order(?!~(\w+~)?conditions?)
    approximat\w+ neglect\w*
    ignor\w+ drop\w* omit\w* discard\w* lineari[sz]\w+ asymptotic\w* in~the~limit up~to
    (for|is|are|very)~(small|large) roughly units~(where|in~which|with|of) round(ed|ing) absorb\w*"""
)
_TRYING = _cue(
    r"""try trying trial test testing guess\w* (check|checking|see|verify)~(if|whether)
    let(['’]s|~us)~(select|choose|pick)"""
)
_OR = re.compile(r"\W*or\b", re.IGNORECASE)
_ENGLISH = _cue(
    r"""the of and is are we to that this with for by it be as from which can has have an on at or not its
    our all where let if then so thus since now using note gives reads use answer step"""
)
_COMMUTING = re.compile(r"\bcommut(?!ator)|abelian|diagonal|circulant|same\s+eigen", re.IGNORECASE)
_ANTICOMMUTING = re.compile(r"Grassmann?\b|anti-?commuting|exterior\s+algebra", re.IGNORECASE)
_SPACETIME = re.compile(
    r"\b(?:4|four)[\s-]*(?:vector|momentum|momenta|veloc)|Minkowski|Lorentz\b|space-?time", re.IGNORECASE
)
_SCALES = _cue(r"maps? blueprints? drawings? scale")
_NOT_COMMUTING = re.compile(r"(?:\bnot|n't|\bnon)[\s-]*(?:\w+\s+){0,2}?commut\w*", re.IGNORECASE)
_RESIDUES = re.compile(
    r"(?:\\(?:ZZ?|FF?)|\\math(?:bb|bf)\s*\{?[ZF]\}?|[ℤ𝔽])(?:\^\{?(?:\*|\\times)\}?)?"
    r"(?:_\{?[1-9nNmpq]|/)|\\[pb]?mod\b|\b(?:mod|modulo|GF)\b|finite\s+field|congruen[ct]"
    r"|\bmódulo\s+(?:\d|\$\w+\$)"  # else it is an absolute value
)
_JOINING = re.compile(r"[\s,;]*(?:(?:and|or)\s*)?", re.IGNORECASE)

FULL_STOP = re.compile(
    r"(?<!\b[a-z])(?<!\b[Ee]q)(?<!\b[Ee]qs)(?<!\b[Ee]qn)(?<!\bie)(?<!\beg)[.?!](?:\s+|$)|。"
)
TYPED_NUMBER = re.compile(r"\((\w?[\d.]*\d[a-z]?|\*+)\)")
_EXPLAINING = re.compile(r"\W*(where|with|here|in\s+which)\b", re.IGNORECASE)
_WHOLE_LINE = re.compile(r"\b(whole|entire) (real )?(line|axis)\b|\ball (of )?(space|real)", re.IGNORECASE)
_TO_ZERO = re.compile(
    r"\b(set\w*|equat\w+|put\w*)\b[^.]{0,60}\bto\s+(zero|"
    r"0|\$)|\bvanish|first[\s-]order\s+condition|\bstationary",
    re.IGNORECASE,
)
_ANSWERING = re.compile(
    r"[\W\d]*(?:(?:so|thus|hence|therefore|the|final|answer|result|is)\W*)*", re.IGNORECASE
)
_INTRODUCING = _cue(r"let any some every each (an?|any)~(\w+~)?(function|map|sequence)", r"\s*$")
_SIZE = re.compile(r"\b(?:for|at|when|if|of)\s+(?:very\s+|sufficiently\s+)?(small|large)\s*$", re.IGNORECASE)
_FUNCTION_OF = _cue("as~a~function~of", r"\s*$")


def cues_of(earlier: str, lead: str, trail: str, displayed: bool) -> Cues:
    """`lead` is the sentence up to the formula, `earlier` the one before, and `trail` what follows it."""
    disowned = bool(_DISOWNING.search(lead) or _RETRACTING.search(trail))
    rough = bool(_ROUGH.search(lead) or _ROUGH.search(trail[:80]))
    contrast, supposes = bool(_CONTRAST.search(lead)), bool(_SUPPOSING.search(lead))
    alone = not (contrast or supposes or rough or _BRINGING_IN.search(lead))
    return Cues(
        mood_of(lead, displayed),
        contrast or supposes,
        only_supposes=supposes and not contrast,
        reworks=alone and bool(_REWORKING.search(lead)),
        disowned=disowned,
        rough=rough,
        trial=bool(_TRYING.search(earlier + lead)),
        opens=bool(_ARROWS.match(trail.lstrip()) and not _ARROWS.search(lead.rpartition("$")[2])),
        alternative=bool(_OR.match(trail)),
        after_or=any(map(_OR.match, lead.split("$"))),
    )


def mood_of(lead: str, displayed: bool) -> Mood:
    """That of the last cue. A formula uses up a cue, but for those that "and" or a comma lists after it."""
    *earlier, own = lead.split("$")
    if displayed and earlier and own.strip() == "," and _PREPARING.match(lead):  # "Putting $ and $,"
        return Mood.DERIVING
    while earlier and _JOINING.fullmatch(own) and (own.strip(" ,;") or _JOINING.fullmatch(earlier[-1])):
        own = earlier.pop()
    if displayed and earlier and _SO_THAT.fullmatch(own) and _SETTING.search(earlier[-1]):
        return Mood.PLAIN
    if _ARROWS.search(own):
        return Mood.DERIVING
    found = [(match.end(), mood) for mood, cue in _MOODS.items() for match in cue.finditer(own)]
    end, mood = max(found, default=(0, Mood.PLAIN))
    governs = mood is Mood.DERIVING and (displayed or _GOVERNED.fullmatch(own, end))
    for weak, cue in () if governs else _WEAK_MOODS.items():
        mood = weak if any(match.end() > end for match in cue.finditer(own)) else mood
    if mood is not Mood.PLAIN:
        return mood
    return Mood.DERIVING if _WORKING.search(lead) or _MOODS[Mood.DERIVING].match(lead.strip()) else Mood.PLAIN


def is_foreign(*sentences: str) -> bool:
    return sum(map(_english_in, sentences)) < 0


@lru_cache(maxsize=4096)
def _english_in(said: str) -> int:
    """Positive if over a tenth of its words are cues. A scrap of a word or two says nothing."""
    words = re.findall(r"[\u3040-\u9fff]|[^\W\d_]{2,}", said)
    if len(words) <= 1 + "".join(words).isascii():
        return 0
    return 10 * sum(len(cue.findall(said)) for cue in (_ENGLISH, _WORKING, *_MOODS.values())) - len(words)


@lru_cache(maxsize=8192)
def says_residues(source: str) -> bool:
    return bool(_RESIDUES.search(source))


def topics_in(words: str) -> Iterator[Topic]:
    if _COMMUTING.search(words) and _COMMUTING.search(_NOT_COMMUTING.sub("", words)):
        yield Topic.COMMUTING
    if _ANTICOMMUTING.search(words):
        yield Topic.ANTICOMMUTING
    if _SPACETIME.search(words):
        yield Topic.SPACETIME
    if _SCALES.search(words):
        yield Topic.SCALES


def ends_in_operator(lead: str) -> bool:
    """As "the number of coins × " does."""
    return lead.rstrip().endswith(("×", "÷", "·", " +", " /"))


def explains(after: str) -> bool:
    """Whether the words after a display go on to say what its names mean."""
    return bool(_EXPLAINING.match(after))


def says_whole_line(words: str) -> bool:
    return "integra" in words and bool(_WHOLE_LINE.search(words))


def move_in(lead: str) -> Move | None:
    return next((move for move, cue in _MOVES.items() if cue.search(lead)), None)


def moves_last_result(lead: str) -> bool:
    """Not after a phrase that sets a case of its own, as "In a duopoly," does."""
    phrase = _OPENING_PHRASE.match(lead)
    return move_in(phrase[0] if phrase else lead) is not None


def differentiates(lead: str) -> bool:
    return bool(_DIFFERENTIATING.search(lead))


def sets_to_zero(lead: str) -> bool:
    return bool(_TO_ZERO.search(lead))


def only_announces_answer(words: str) -> bool:
    return len(words) < 80 and bool(_ANSWERING.fullmatch(words))


def introduces(before: str) -> bool:
    """As in "let $f$ be continuous", after which the f of the last example is gone."""
    return bool(_INTRODUCING.search(before[-40:]))


def size_named(before: str) -> str | None:
    """The "small" of "for small $q$", or "large"."""
    return found[1].lower() if (found := _SIZE.search(before[-40:])) else None


def names_variable(before: str) -> bool:
    return bool(_FUNCTION_OF.search(before[-40:]))


# Declarations. Each phrase stands for words of `where`.
SORT_WORDS = {
    r"positive[\s-]+semi[\s-]*definite|psd": "positive semidefinite",
    r"positive[\s-]+definite|(?:covariance|precision)(?=\s+matri)": "positive definite",
    r"(?:anti|skew)[\s-]*symmetric": "antisymmetric",
    r"(?<![\w-])symmetric": "symmetric",
    r"hermitian|self-adjoint": "Hermitian",
    r"(?:orthogonal|rotation)(?=\s+matri)": "orthogonal",
    r"unitary": "unitary",
    r"diagonal(?=\s+matri|\W*$)": "diagonal",
    r"idempotent|projector|projection(?=\s+matri)": "idempotent",
    r"unit(?=\s+vector)": "unit",
    r"\bi\.?i\.?d\b|independent\s+and\s+identically": "iid",
    r"random(?=\s+(?:variable|vector|matri))": "random",
    r"matri(?:x|ces)": "matrix",
    r"vectors?(?!\s+space)": "vector",
    r"operators?": "operator",
}
_SORT_WORDS = {re.compile(pattern, re.IGNORECASE): word for pattern, word in SORT_WORDS.items()}
_NOUN = r"(?:matri(?:x|ces)|vectors?|operators?|variables?|projectors?|scalars?|numbers?|constants?)"
_STOPS = _phrases(
    "of for to in on by with that which from whose such where if then not non at as so but is are"
)
_WORD = rf"(?!{_STOPS}\b)(?:[\w.-]+|\$)[,\s]+"
_BEFORE_NAME = re.compile(rf"(?:^|(?<=\s))(?:{_WORD}){{0,4}}{_NOUN}\s*$", re.IGNORECASE)
_AFTER_NAME = re.compile(
    rf"[,\s]*(?:(?:is|are|be|being|denotes?|as)\s+|(?=an?\s|"
    rf"the\s))((?:{_WORD}){{0,6}}?{_NOUN}\b|(?:{_WORD}){{0,4}}(?!{_STOPS}\b)[\w.-]+)",
    re.IGNORECASE,
)
_SCALAR = re.compile(r"\b(scalars?|numbers?|constants?)$", re.IGNORECASE)
_INDEPENDENT = re.compile(r"(?<!linearly )(?<!not )\bindependent\b(?!\s+(?:of|variable))", re.IGNORECASE)
_MOMENT = re.compile(r"\b(?:with|has|have|having|and)\s+(mean|expectation|variance)\s*$", re.IGNORECASE)
_OWNER = re.compile(r"\bof\s*$")
_PLURAL = re.compile(r"\bare\s")


def description(before: str, after: str) -> str:
    """The words that describe the names between `before` and `after`."""
    leading, trailing = _BEFORE_NAME.search(before[-90:]), _AFTER_NAME.match(after[:120])
    if _OWNER.search(before[-8:]) and not after.lstrip().startswith(","):
        trailing = None  # "the Hessian of f is positive definite" says so of the Hessian
    return " ; ".join([*([leading[0].strip()] if leading else []), *([trailing[1]] if trailing else [])])


def predicate(after: str) -> str:
    """What a sentence goes on to say of all its subjects, as in "$R$ of the noise are symmetric"."""
    verb = _PLURAL.search(after[:120])
    simple = verb and not re.search(r"[,;:]|\b(is|be|that|which|where|if|then|we)\b", after[: verb.start()])
    return description("", after[verb.start() :]) if verb and simple else ""


def sort_words(phrase: str) -> list[str]:
    return [word for pattern, word in _SORT_WORDS.items() if pattern.search(phrase)]


def says_scalar(phrase: str) -> bool:
    return bool(_SCALAR.search(phrase))


def says_independent(sentence: str) -> bool:
    return bool(_INDEPENDENT.search(sentence))


def moment_named(before: str) -> str | None:
    """ "E" or "Var", for the formula after "with mean" or "and variance"."""
    found = _MOMENT.search(before[-30:])
    return found and ("Var" if found[1].lower() == "variance" else "E")
