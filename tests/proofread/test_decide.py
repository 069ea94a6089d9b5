"""The one rule that tells a slip from an equation, as a table."""

from dataclasses import replace

import pytest

from stepcheck.context.glossary import Tongue
from stepcheck.context.prose import Cues, Mood
from stepcheck.proofread.evidence import acquitted
from stepcheck.proofread.task import Finding, Repair, Setting, Signs, Skip, Slip, Source, Status
from stepcheck.verdict import Result, Verdict

MISTAKE = None
ALONE, CHAINED = Setting(), Setting(chained=True)
SO = Setting(Cues(Mood.DERIVING), sources=(Source("(1)", direct=True),))
RESTATED = Setting(names=True, restates=True, sources=(Source("(1)"),))
LONG, SHORT = Signs(size=12), Signs(size=3)
EVEN = replace(LONG, balanced=True)
SIGN, FROM_PREMISE = Repair(Slip.SIGN), Repair(Slip.SIGN, (0,))


def failing(signs, repair, result=Result(Verdict.REFUTED, "at an exact point")):  # noqa: B008
    return Finding(
        Status.FAILS, result=result, signs=signs, repair=repair, support=repair.support if repair else ()
    )


def said(setting, **cues):
    return replace(setting, cues=replace(setting.cues, **cues))


TABLE = {
    "no sign at all": (ALONE, LONG, None, Skip.NEW_EQUATION),
    "the same symbols, and no more": (ALONE, EVEN, None, Skip.NEW_EQUATION),
    "a comment insists": (replace(ALONE, insisted=True), SHORT, None, MISTAKE),
    "plain numbers": (ALONE, replace(SHORT, numeric=True), None, MISTAKE),
    "an integral is worked out": (ALONE, replace(EVEN, evaluates=True), None, MISTAKE),
    "the chain closes without a member": (CHAINED, replace(EVEN, right_is_odd=True), None, MISTAKE),
    "one sign from an identity": (ALONE, LONG, SIGN, MISTAKE),
    "too short for that to tell": (ALONE, SHORT, SIGN, Skip.NEW_EQUATION),
    "the edit only copies the other side": (ALONE, LONG, replace(SIGN, trivial=True), Skip.NEW_EQUATION),
    "a letter that may equal another": (CHAINED, LONG, Repair(Slip.LETTER), Skip.NEW_EQUATION),
    "a letter that is kept elsewhere": (CHAINED, LONG, Repair(Slip.LETTER, keeps=True), MISTAKE),
    "a term that may vanish": (CHAINED, LONG, Repair(Slip.TERM), Skip.NEW_EQUATION),
    "a matrix, of which prose may have said more": (
        CHAINED,
        replace(EVEN, plain=False, right_is_odd=True),
        None,
        Skip.NEW_EQUATION,
    ),
    "one root of a premise": (SO, replace(LONG, sufficient=True), FROM_PREMISE, Skip.NEW_EQUATION),
    "a sibling in a system of equations": (
        replace(SO, sources=(Source("(1)", beside=True),)),
        LONG,
        replace(FROM_PREMISE, copy=True),
        Skip.NEW_EQUATION,
    ),
    "a guessed reading": (ALONE, replace(EVEN, evaluates=True, guessed=True), None, Skip.NEW_EQUATION),
    "a guess that a repair bears out": (CHAINED, replace(LONG, guessed=True), SIGN, MISTAKE),
    "a side that may not end there": (replace(CHAINED, shaky=True), LONG, SIGN, Skip.NEW_EQUATION),
    "one sign from a consequence": (SO, LONG, FROM_PREMISE, MISTAKE),
    "a name restated, with no word of deriving": (RESTATED, LONG, FROM_PREMISE, Skip.DEFINITION),
    "a name restated after 'so'": (said(RESTATED, mood=Mood.DERIVING), LONG, FROM_PREMISE, MISTAKE),
    "another case": (said(SO, contrast=True), LONG, FROM_PREMISE, Skip.NEW_EQUATION),
    "a premise that may have lapsed": (
        replace(SO, sources=(Source("(1)", certain=False),)),
        LONG,
        Repair(Slip.POWER, (0,)),
        Skip.UNCERTAIN,
    ),
    "but is one sign away": (
        replace(SO, sources=(Source("(1)", certain=False),)),
        LONG,
        FROM_PREMISE,
        MISTAKE,
    ),
    "posed, to be solved": (said(ALONE, mood=Mood.POSING), LONG, SIGN, Skip.HYPOTHESIS),
    "called false": (said(CHAINED, disowned=True), LONG, SIGN, Skip.DISOWNED),
    "a term is neglected": (said(CHAINED, rough=True), EVEN, Repair(Slip.FUNCTION), Skip.APPROXIMATION),
    "words that are not understood": (replace(ALONE, tongue=Tongue.UNKNOWN), LONG, SIGN, Skip.FOREIGN),
    "an inequality that fails somewhere": (Setting(relation="<"), EVEN, None, Skip.INEQUALITY),
}


@pytest.mark.parametrize(("setting", "signs", "repair", "expected"), TABLE.values(), ids=TABLE)
def test_the_rule(setting, signs, repair, expected):
    finding = failing(signs, repair)
    assert acquitted(setting, finding, beside_sound=False) is expected


@pytest.mark.parametrize(("setting", "signs", "repair", "expected"), TABLE.values(), ids=TABLE)
def test_foreign_words_never_make_a_report(setting, signs, repair, expected):
    finding = failing(signs, repair)
    assert (
        expected is MISTAKE
        or acquitted(replace(setting, tongue=Tongue.UNKNOWN), finding, False) is not MISTAKE
    )


def test_the_models_alone_need_more_evidence():
    assert acquitted(ALONE, failing(Signs(size=6), SIGN), False) is MISTAKE
    assert acquitted(ALONE, failing(Signs(size=6), SIGN, None), False) is Skip.NO_VALUE
    assert acquitted(CHAINED, failing(Signs(size=30), SIGN, None), False) is MISTAKE
