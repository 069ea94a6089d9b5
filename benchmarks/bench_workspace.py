"""Checking again, in an editor and in bulk, each against the same work done cold or one piece at a time."""

import asyncio
import sys
import time
from functools import partial
from pathlib import Path

from bench_documents import paper, section
from harness import Case, command

EDITS = 5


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


async def seconds_to_diagnostics(file):
    """The median over edits that each put a new slip into the last section, as an editor would see them."""
    from lsprotocol import types
    from pygls.lsp.client import LanguageClient

    editor, published = LanguageClient("benchmark", "1"), asyncio.Queue()
    editor.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params))

    async def errors(count):
        while sum(one.severity == 1 for one in (await published.get()).diagnostics) != count:
            pass

    await editor.start_io(sys.executable, "-m", "stepcheck", "lsp")
    await editor.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    uri, text, times = file.resolve().as_uri(), file.read_text("utf-8"), []
    slips = text.count(r"= 3\sin")
    editor.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "latex", 0, text))
    )
    await errors(slips)
    for number in range(1, 2 * EDITS + 1):
        await asyncio.sleep(2)
        edited = f"= {number + 3}\\sin".join(text.rsplit(r"= 2\sin", 1)) if number % 2 else text
        change = types.TextDocumentContentChangeWholeDocument(edited)
        start = time.perf_counter()
        editor.text_document_did_change(
            types.DidChangeTextDocumentParams(types.VersionedTextDocumentIdentifier(number, uri), [change])
        )
        await errors(slips + number % 2)
        times += [time.perf_counter() - start] * (number % 2)
    await editor.shutdown_async(None)
    editor.exit(None)
    await editor.stop()
    return sorted(times)[EDITS // 2]


def edit(pages):
    def first():
        check(str(paper(pages)))

    return Case(
        "from an edit to its diagnostics, against a cold run",
        "editor",
        f"{pages} pages",
        lambda: asyncio.run(seconds_to_diagnostics(Path("paper.tex"))),
        partial(check, "paper.tex", "--no-cache"),
        first,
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
    again("100 files", partial(corpus, 100), "corpus"),
    edit(30),
    *(
        Case("a corpus", "command", f"{count} files", partial(check, "corpus"), None, partial(corpus, count))
        for count in (100, 1000)
    ),
    Case(
        "`check_many`, against a loop of `check`",
        "library",
        "1,000 claims",
        *(partial(job, 1000) for job in (many, one_by_one)),
        *[partial(one_by_one, 1)] * 2,
    ),
    Case(
        "the least that `check` costs, against `expand`",
        "library",
        "1 claim",
        *(partial(easy_claims, checker) for checker in ("stepcheck", "sympy")),
    ),
]
