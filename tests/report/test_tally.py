import pytest
from sympy import Symbol

from stepcheck import Derivation, Result, Verdict, misprint, place
from stepcheck.report.machine import annotations, record
from stepcheck.report.tally import Tally, conclusion
from stepcheck.report.text import plain, report_text
from stepcheck.step import Checked, Step


def in_document(verdict, line=1, file="notes.tex", **more):
    return Checked(Step(file, file, line), Result(Verdict(verdict), "a reason", **more))


@pytest.mark.parametrize(
    ("tally", "required", "line", "status"),
    [
        (Tally(proved=1, skipped=132), None, "1 of 133 steps checked (0%). Every checked step holds.", 0),
        (Tally(proved=1, skipped=4), 20, "1 of 5 steps checked (20%). Every checked step holds.", 0),
        (Tally(proved=1, undecided=5), 20, "1 of 6 steps checked (16%, under the 20% required).", 3),
        (Tally(), 1, "0 of 0 steps checked (0%, under the 1% required). Nothing was checked.", 3),
        (Tally(refuted=1, wrong=1, skipped=9), 20, "1 step is wrong.", 1),
        (Tally(proved=1, unread_files=1), None, "1 file could not be read.", 2),
    ],
)
def test_the_last_line_and_the_status(tally, required, line, status):
    assert line in conclusion(tally, required)
    assert tally.exit_status(required) == status


def test_undecided_and_conditional_steps_get_a_line_each():
    steps = [in_document("undecided", 3, transient=True), in_document("conditional", 7, holds_on="x > 0")]
    assert plain(report_text(steps)).splitlines()[:2] == [
        "notes.tex:3: warning: undecided: a reason",
        "notes.tex:7: note: conditional: holds for x > 0",
    ]
    assert [line.split(",title")[0] for line in annotations(steps)] == [
        "::warning file=notes.tex,line=3",
        "::notice file=notes.tex,line=7",
    ]


def test_a_name_is_no_command_to_a_terminal_or_to_ci():
    steps = [in_document("refuted", file="::error::\x1b[2J##[error].tex")]
    shown = plain(report_text(steps))
    assert not any(line.lstrip().startswith("::") for line in shown.splitlines())
    assert not any(bad in text for bad in ("\x1b", "##[") for text in (shown, *annotations(steps)))


def test_every_report_counts_distinct_slips_and_says_what_was_checked(tmp_path):
    paper, x = Derivation("Notes", copy="a transcription"), Symbol("x", real=True)
    for label in "12":
        paper.claim(label, x + x, misprint(3, should_be=2, slip="the factor") * x)
    lost = place("after 2", "the last display", origin="reconstructed")
    paper.claim(lost, x - 2 * x, misprint(1, should_be=-1, of_copy=True) * x)
    report = paper.check(jobs=1)
    report.write_html(tmp_path / "page.html")
    for shown in (repr(report), (tmp_path / "page.html").read_text("utf-8"), report._repr_markdown_()):
        for words in ("a transcription", "2 known misprints", "†", "reconstructed", "the last display"):
            assert words in " ".join(shown.split())
    rows = [row for row in map(record, report) if row["erratum"]]
    assert [(row["may_be_transcription"], row["origin"]) for row in rows] == [
        (False, None),
        (False, None),
        (True, "reconstructed"),
    ]
    assert {row["copy"] for row in rows} == {"a transcription"}
