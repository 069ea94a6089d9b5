import shutil
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from sympy import Symbol, sin

import stepcheck
from stepcheck.report.escapes import harmless
from stepcheck.report.mathml import typeset


@pytest.fixture
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program).new_context(offline=True).new_page()


def test_the_page_works_offline_in_a_browser(notes, command, browser):
    command("check", "notes.py", "--html", "report.html")
    requests = []
    browser.on("request", lambda request: requests.append(request.url))
    browser.goto(address := Path("report.html").resolve().as_uri())

    assert requests == [address]
    assert browser.inner_text("h1") == "1 step is wrong."
    assert browser.inner_text("h2") == "Notes <b>é</b>"
    assert browser.locator("script").count() == 0
    assert browser.locator("article:visible").count() == 5

    printed, corrected = (form.bounding_box() for form in browser.locator(".has-misprint .forms > div").all())
    assert printed["y"] == corrected["y"]
    assert "rests on" in browser.inner_text(".has-misprint")
    square = browser.locator("msup").first.locator("xpath=*")
    assert square.nth(1).bounding_box()["y"] < square.nth(0).bounding_box()["y"]

    browser.check("#show-refuted")
    assert browser.locator("article:visible .label").all_inner_texts() == ["(5)\nnotes.py:12"]


def test_plots_are_embedded_and_a_failing_one_costs_nothing(tmp_path):
    paper = stepcheck.Derivation("Plots")
    paper.claim("1", sin(Symbol("x")) <= 1)
    paper.figure("Fig. 1", Figure)
    paper.figure("Fig. 2", lambda: 1 / 0)
    paper.check().write_html(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert page.count("data:image/png;base64,iVBOR") == 1
    assert "could not be drawn: ZeroDivisionError" in page


@pytest.mark.parametrize(
    "latex",
    [
        r"\text{<script>alert(1)</script>}",
        r"\href{javascript:alert(1)}{x}",
        r"\text{&#60;script>}",
        "<script>^",
    ],
)
def test_a_formula_stays_a_formula(latex):
    assert "<script" not in typeset(latex)
    assert "href=" not in typeset(latex)


def test_text_cannot_drive_the_terminal():
    assert harmless("a\x1b[2J\n::error::b") == "a [2J ::error::b"


def test_jupyter_gets_typeset_results_and_inert_text(notes):
    paper = stepcheck.load(notes)
    shown = paper.check()._repr_markdown_()
    assert r"$$\sin{\left(2 x \right)} = 2 \sin" in shown
    assert "<script>" not in shown
    assert "**refuted**" in shown
    assert "**refuted**" not in paper._repr_markdown_()
    assert "$$" in stepcheck.check(Symbol("x") ** 2 >= 0)._repr_markdown_()


def test_jupyter_is_told_the_line_of_a_step_and_why_it_was_skipped():
    shown = stepcheck.check_text("Words.\n\n$$ a + b $$")._repr_markdown_()
    assert "text.md:3" in shown
    assert "skipped: it claims no" in shown


DOCUMENT = r"""\newcommand{\sq}[1]{#1^2}
\begin{align}
\sq{(x+1)} &= x^2 + 2x + 1 \label{first} \\ % a private remark
           &= x(x + 3) + 1
\end{align}
\input{/private/folder/absent}
"""


@pytest.fixture
def page_of_document(tmp_path, command):
    (folder := tmp_path / "private folder" / ("long" * 40)).mkdir(parents=True)
    (folder / "notes.tex").write_text(DOCUMENT)
    command("check", folder / "notes.tex", "--html", tmp_path / "page.html")
    return tmp_path / "page.html"


def test_a_mailed_page_holds_no_comment_and_no_absolute_path(page_of_document):
    page = page_of_document.read_text("utf-8")
    assert "notes.tex" in page
    assert "absent" in page
    assert "private" not in page
    assert page_of_document.parent.name not in page


def test_a_display_stands_once_with_a_mark_on_each_sign(page_of_document, browser):
    browser.set_viewport_size({"width": 360, "height": 640})
    browser.goto(page_of_document.as_uri())
    display = browser.locator("article.has-refuted")
    assert display.count() == 1
    assert display.locator(".row .mark").all_text_contents() == ["✓1", "✗2"]
    assert not any("\\" in row for row in display.locator(".row").all_text_contents())
    assert browser.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_long_repair_does_not_widen_a_narrow_page(tmp_path, browser):
    terms = " + ".join(f"x^{power}" for power in range(2, 10))
    report = stepcheck.check_text(rf"$$ \frac{{{terms} + 2x}}{{7}} = \frac{{{terms} + 3x}}{{7}} $$")
    report.write_html(page := tmp_path / "page.html")
    browser.set_viewport_size({"width": 360, "height": 640})
    browser.goto(page.as_uri())
    assert browser.locator("dd math").count()
    assert browser.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_bold_letter_stays_bold():
    assert "𝐱" in typeset(r"\mathbf{x}")
