import gc
import gzip
import io
import json
import tarfile
import zipfile
from itertools import count, islice
from pathlib import Path

import pytest
from click.testing import CliRunner
from sympy import Eq
from sympy.abc import x

from stepcheck import InputError
from stepcheck.cli import main
from stepcheck.read.latex.tokens import Source
from stepcheck.workspace import Workspace, archives, workspace
from stepcheck.workspace.batch import check_many, check_text
from stepcheck.workspace.parts import Style
from stepcheck.workspace.sources import find_sources

WRONG = r"\[ (x+1)^2 = x^2 + 3x + 1 \]"
PROJECT = {
    "main.tex": "\\documentclass{article}\\def\\k{3}\r\n\\begin{document}\\input{parts/one}\\end{document}",
    "parts/one.tex": "\ufeffWe see that the café has\r\n\\[ (x+1)^2 = x^2 + \\k x + 1 \\]",
    "figure.png": "\0",
    "notes.py": "import stepcheck\npaper = stepcheck.Derivation('d')\nopen('ran', 'w')",
}


def pack(name, files):
    if name.endswith(".zip"):
        with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
            for inner, text in files.items():
                archive.writestr(inner, text)
        return
    with tarfile.open(name, "w:gz") as archive:
        for inner, text in files.items():
            entry = tarfile.TarInfo(inner)
            if isinstance(text, Path):
                entry.type, entry.linkname, text = tarfile.SYMTYPE, str(text), ""
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))


def verdicts(done):
    return [(step["file"], step["line"], step["verdict"]) for step in json.loads(done.stdout)]


@pytest.mark.parametrize(("format", "line"), [("markdown", 1), ("latex", 2)])
def test_a_text_is_a_document(format, line):
    report = check_text("% a comment\n" * (format == "latex") + WRONG, format=format)
    assert [(one.step.line, one.result.verdict) for one in report] == [(line, "refuted")]
    assert not report


def test_a_text_reads_no_file_and_bad_input_is_named(write):
    write({"secret.tex": WRONG})
    assert [one.unread for one in check_text(r"\input{secret}", "latex")] == [True]
    for arguments, cause in [((WRONG, "word"), "format"), ((b"", "latex"), "bytes"), (("\0",), "binary")]:
        with pytest.raises(InputError, match=cause):
            check_text(*arguments)


def test_many_claims_come_in_order_and_a_bad_one_costs_only_itself():
    pairs = [(Eq(abs(x), x), "x > 0"), ("x = x", "x >"), (True, ""), "x", ("|x| = x", None)]
    results = list(check_many(pairs, jobs=2))
    assert [result.verdict for result in results] == ["proved", *["undecided"] * 3, "refuted"]
    assert {result.code for result in results[1:4]} == {"refused"}


def test_claims_are_drawn_as_they_are_needed():
    endless = ((Eq(x * (x + n), x**2 + 2 * x, evaluate=False), "") for n in count(1))
    assert [result.holds for result in islice(check_many(endless, jobs=1), 3)] == [False, True, False]


@pytest.mark.parametrize(
    ("text", "options", "found"),
    [
        (f"100% sure: {WRONG}", [], [("stdin.md", 1, "refuted")]),
        (f"% {WRONG}\r\n    {WRONG}", [], [("stdin.tex", 2, "refuted")]),
        (f"100% sure: {WRONG}", ["--format", "latex"], []),
        (f"% A title\n# Notes\n100% sure: {WRONG}", [], [("stdin.md", 3, "refuted")]),
        (f"\\documentclass{{book}}\n```So,' we see.''\n\n    {WRONG}", [], [("stdin.tex", 4, "refuted")]),
    ],
)
def test_standard_input(text, options, found):
    assert (
        verdicts(CliRunner().invoke(main, ["check", "-", "--json", *options], input=text.encode())) == found
    )


def test_an_archive_on_standard_input_is_named_as_one():
    done = CliRunner().invoke(main, ["check", "-"], input=gzip.compress(WRONG.encode()))
    assert (done.exit_code, "is an archive" in done.output) == (2, True)


@pytest.mark.parametrize("name", ["paper.zip", "paper.tar.gz", "2401.01234v2"])
def test_an_archive_is_checked_as_its_folder_would_be(write, command, name):
    pack(name, PROJECT)
    for path in (name, "."):
        assert verdicts(command("check", path, "--json")) == [
            (str(Path(name, "parts/one.tex")), 2, "refuted")
        ]
    assert [file.name for file in Path().iterdir()] == [name]


def test_arxiv_packs_a_paper_of_one_file_without_tar(write, command):
    Path("2401.01234.gz").write_bytes(gzip.compress(WRONG.encode()))
    assert command("check", "2401.01234.gz").exit_code == 1


def test_nothing_in_an_archive_reaches_outside_it(write, command, tmp_path):
    write({"secret.tex": WRONG})
    inputs = f"\\input{{../secret}}\n\\input{{{tmp_path.as_posix()}/secret}}\n\\input{{link}}"
    pack("a.tgz", {"main.tex": inputs, "link.tex": tmp_path / "secret.tex", "../secret.tex": WRONG})
    done = command("check", "a.tgz")
    assert (done.exit_code, done.stdout.count("warning")) == (0, 5)


@pytest.mark.parametrize(
    ("name", "limit", "cause"),
    [
        ("a.zip", "MAX_MEMBERS", "files"),
        ("a.zip", "MAX_TEXT_BYTES", "of text"),
        ("a.tgz", "MAX_TEXT_BYTES", "of text"),
        ("a.tgz", "MAX_UNPACKED_BYTES", "GB"),
        ("a.tgz", "MAX_HEADER_BYTES", "headers"),
    ],
)
def test_an_archive_past_a_limit_is_refused(write, monkeypatch, name, limit, cause):
    pack(name, PROJECT | {"long" * 50: ""})
    monkeypatch.setattr(archives, limit, 2)
    with pytest.raises(InputError, match=cause):
        archives.unpack(Path(name))


@pytest.fixture
def corpus(write):
    write({f"{n:02}.tex": rf"\[ (x+{n})^2 = x^2 + {2 * n + n % 2}x + {n * n} \]" for n in range(1, 13)})
    return [(f"{n:02}.tex", 1, "refuted" if n % 2 else "proved") for n in range(1, 13)]


def test_a_corpus_is_read_no_further_than_its_report(corpus, calls):
    parts = Workspace(jobs=1).parts(find_sources([Path()]), Style(text=True))
    assert next(parts).text.count("01.tex") == 2
    parts.close()
    assert len(calls) < len(corpus) / 2


def test_many_documents_get_a_process_each_and_keep_their_order(corpus, command, calls, monkeypatch):
    monkeypatch.setattr(workspace, "FEW", 1)
    monkeypatch.setattr(workspace, "MOST_WAITING", 2)
    command("check", "--json", "09.tex", "10.tex", "-j", 1)
    pack("last.zip", {"main.tex": r"\input{../01}"})
    Path(".git").mkdir()
    done = command("check", ".", "last.zip", "--json", "-j", 2)
    assert verdicts(done) == [*corpus, (str(Path("last.zip/main.tex")), 1, "skipped")]
    assert len(calls) < len(corpus)


def test_a_cluster_gives_the_same_report_and_needs_no_shared_disk(corpus, command):
    distributed = pytest.importorskip("distributed")
    pack("paper.zip", PROJECT)
    settings = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None, "processes": False}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **settings) as cluster:
        done = command("check", ".", "paper.zip", "--json", "--scheduler", cluster.scheduler_address)
    assert verdicts(done)[:-1] == corpus
    assert done.stdout == command("check", ".", "paper.zip", "--json", "--no-cache", "-j", 1).stdout


def test_a_document_that_is_done_is_not_kept_in_memory():
    text = r"A text of its own, in which $x > 0$ and \[ (x + 41)^2 = x^2 + 82x + 1681 . \]"
    assert [one.result.holds for one in check_text(text, "latex")] == [True]
    gc.collect()
    assert text not in [one.text for one in gc.get_objects() if type(one) is Source]


def test_a_repair_holds_no_comment_and_no_mark_of_a_quote():
    [one] = check_text("> $$ (x+1)^2 = x^2 + <!-- private -->\n> 3x + 1 $$")
    assert one.step.repair_latex == "x^2 + 2x + 1"
