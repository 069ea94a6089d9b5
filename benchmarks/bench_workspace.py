"""Checking again, in an editor and in bulk, each against the same work done cold or one piece at a time."""

import asyncio
import itertools
import re
import shutil
import statistics
import sys
import time
from functools import partial
from pathlib import Path

from bench_documents import paper, section
from harness import Case, command

EDITS = 3
PAUSE_SECONDS = 1  # before each


def check(*arguments):
    command("check", *arguments, statuses=(0, 1))


def again(size, prepare, path):
    def first():
        prepare()
        check(path)

    cold = partial(check, path, "--no-cache")
    return Case(
        "a second run, against the first", "command", size, partial(check, path), cold, first, prepare
    )


def corpus(count):
    Path("corpus").mkdir()
    for k in range(2, 2 + count):
        Path(f"corpus/{k}.tex").write_text(section(k), "utf-8")


def notes():
    Path("notes").mkdir()
    for k in range(2000):
        step = rf"So \[ (x + {k})^2 = x^2 + {2 * k}x + {k * k} . \]" * (k % 10 == 0)
        Path(f"notes/{k}.tex").write_text(f"Note {k} is about $x$. {step}", "utf-8")
    shutil.make_archive("notes", "zip", "notes")


def edited(text, kind, number):
    """The text with an edit near its start, its middle or its end, and how many errors that adds."""
    places = [found.start() for found in re.finditer(r"= 2\\sin", text)]
    at = places[(2 * number + 1) * len(places) // (2 * EDITS)]
    words = text.rindex("while in general", 0, at)
    display = rf"Also, \[ (u + {number + 2})^2 = u^2 + {2 * number + 5}u + {(number + 2) ** 2} . \]"
    if kind == "a formula":
        return f"{text[:at]}= {number + 4}{text[at + 3 :]}", 1
    added = {"prose": "as we said, ", "a new line": "\n", "a new display": display + " And "}[kind]
    return text[:words] + added + text[words:], kind == "a new display"


async def seconds_to_diagnostics(file, kind):
    """The median over the edits, as an editor would see them."""
    from lsprotocol import types
    from pygls.lsp.client import LanguageClient

    editor, published = LanguageClient("benchmark", "1"), asyncio.Queue()
    editor.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params))
    uri, text, versions, times = file.resolve().as_uri(), file.read_text("utf-8"), itertools.count(1), []

    async def errors(version, count):
        while True:
            told = await published.get()
            if told.version == version and sum(one.severity == 1 for one in told.diagnostics) == count:
                return

    async def change(new, more):
        await asyncio.sleep(PAUSE_SECONDS)
        start, document = time.perf_counter(), types.VersionedTextDocumentIdentifier(next(versions), uri)
        whole = types.TextDocumentContentChangeWholeDocument(new)
        editor.text_document_did_change(types.DidChangeTextDocumentParams(document, [whole]))
        await errors(document.version, text.count(r"= 3\sin") + more)
        return time.perf_counter() - start

    await editor.start_io(sys.executable, "-m", "stepcheck", "lsp")
    await editor.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    editor.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "latex", 0, text))
    )
    await errors(0, text.count(r"= 3\sin"))
    for number in range(EDITS):
        await change(text, 0)
        times.append(await change(*edited(text, kind, number)))
    await editor.shutdown_async(None)
    editor.exit(None)
    await editor.stop()
    return statistics.median(times)


def edit(pages, kind):
    return Case(
        f"from an edit ({kind}) to its diagnostics, against a cold run",
        "editor",
        f"{pages} pages",
        lambda: asyncio.run(seconds_to_diagnostics(Path("paper.tex"), kind)),
        partial(check, "paper.tex", "--no-cache"),
        lambda: check(str(paper(pages))),
        partial(paper, pages),
    )


def pairs(count):
    return ((rf"\int_0^1 x^{{{k}}} \, dx = \frac{{1}}{{{k + 1}}}", "") for k in range(count))


def many(count):
    import stepcheck

    assert all(stepcheck.check_many(pairs(count)))


def one_by_one(count):
    import stepcheck

    assert all(stepcheck.check(claim, where=where) for claim, where in pairs(count))


def easy_claims(checker):
    from sympy import expand
    from sympy.abc import x

    import stepcheck

    check = stepcheck.check if checker == "stepcheck" else lambda lhs, rhs: expand(lhs - rhs) == 0
    assert check(x + x, 2 * x)
    start = time.perf_counter()
    assert all(check(x * (x + k), x**2 + k * x) for k in range(1, 501))
    return (time.perf_counter() - start) / 500


CASES = [
    again("1 page", partial(paper, 1), "paper.tex"),
    again("30 pages", partial(paper, 30), "paper.tex"),
    *(edit(30, kind) for kind in ("prose", "a new line", "a formula", "a new display")),
    again("30 files", partial(corpus, 30), "corpus"),
    *(
        Case(
            "small files, one in ten with a step",
            "command",
            f"2,000 in {where}",
            partial(check, path),
            None,
            notes,
        )
        for where, path in (("a folder", "notes"), ("a zip file", "notes.zip"))
    ),
    Case(
        "`check_many`, against a loop of `check`",
        "library",
        "400 claims",
        *(partial(job, 400) for job in (many, one_by_one)),
        *[partial(one_by_one, 1)] * 2,
    ),
    Case(
        "the least that `check` costs, against `expand`",
        "library",
        "1 claim",
        *(partial(easy_claims, checker) for checker in ("stepcheck", "sympy")),
    ),
]
