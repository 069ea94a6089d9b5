"""Checks public documents with two versions of stepcheck, and prints the reports that differ.

python benchmarks/compare_versions.py OLD [NEW] [-k TEXT] [--steps]

OLD and NEW are Git revisions of this repository; without NEW, it is the working tree. The documents are
those of public_documents.csv: a `sample` of several fields, and documents as they stood before their
authors fixed a mistake. Its `known_mistakes` are ranges of lines, model-labelled. What a revision reports
is kept for the next run. The exit status is 1 if a known mistake is lost, a report appears anywhere else,
or a document is no longer read.
"""

import argparse
import csv
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from platformdirs import user_cache_path

from stepcheck.read.documents import TEX_SUFFIXES

HERE = Path(__file__).resolve().parent
CHECKED = {"proved", "confirmed", "conditional", "refuted"}


def git(repository, *arguments, input=None):
    return subprocess.run(
        ["git", "-C", repository, *arguments], input=input, stdout=subprocess.PIPE, check=True
    ).stdout


def export(repository, commit, wanted, folder):
    """Writes the wanted files of a commit. A link becomes a copy of the file that it names."""
    entries = {}
    for entry in git(repository, "ls-tree", "-rz", commit).decode(errors="replace").split("\0")[:-1]:
        details, name = entry.split("\t", 1)
        entries[name] = details.split()
    blobs = {}
    for name, (mode, kind, blob) in entries.items():
        if kind == "blob" and wanted(name) and ".." not in Path(name).parts:
            if mode == "120000":
                target = Path(name).parent / git(repository, "cat-file", "blob", blob).decode()
                blob = entries.get(os.path.normpath(target), [None] * 3)[2]
            blobs |= {name: blob} if blob else {}
    contents = git(repository, "cat-file", "--batch", input="\n".join([*blobs.values(), ""]).encode())
    position = 0
    for name in blobs:
        start = contents.index(b"\n", position) + 1
        header, position = contents[position:start].split(), start
        if header[-1] != b"missing":
            position += int(header[-1]) + 1
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(contents[start : position - 1])


class Version:
    def __init__(self, revision, scratch, cache):
        self.source, self.cache = HERE.parent / "src", None
        if revision:
            commit = git(HERE.parent, "rev-parse", "--verify", revision + "^{commit}").decode().strip()
            export(HERE.parent, commit, lambda name: name.startswith("src/"), scratch / commit)
            self.source, self.cache = scratch / commit / "src", cache / "reports" / commit

    def steps(self, document, folder, timeout):
        """None if it gives no report."""
        key = hashlib.sha256(repr((document["commit"], document["path"], timeout)).encode()).hexdigest()
        if self.cache and (self.cache / key).exists():
            return json.loads((self.cache / key).read_text())
        command = [sys.executable, "-m", "stepcheck", "check", "--json", "-j", "1", "--timeout", str(timeout)]
        environment = os.environ | {"PYTHONPATH": str(self.source)}
        done = subprocess.run([*command, document["path"]], cwd=folder, env=environment, capture_output=True)
        try:
            steps = json.loads(done.stdout)
        except json.JSONDecodeError:
            print(f"{document['path']}: {done.stderr.decode()[-300:].strip()}", file=sys.stderr)
            return None
        if self.cache:
            self.cache.mkdir(parents=True, exist_ok=True)
            (self.cache / key).write_text(json.dumps(steps))
        return steps


def mirror(name, mirrors):
    folder = mirrors / name.replace("/", "+") / "repo"
    if not folder.exists():
        subprocess.run(["git", "clone", "--bare", f"https://github.com/{name}", folder], check=True)
    return folder


def reports(document, versions, options):
    with tempfile.TemporaryDirectory() as scratch:
        folder, path = Path(scratch), document["path"]
        (folder / ".git").mkdir()  # makes it one project
        suffixes = TEX_SUFFIXES if path.endswith(TEX_SUFFIXES) else ()
        repository = mirror(document["repository"], options.mirrors)
        export(repository, document["commit"], lambda name: name == path or name.endswith(suffixes), folder)
        return [version.steps(document, folder, options.timeout) for version in versions]


def known_mistake(document, step):
    """The range of lines that holds the step, if one does."""
    for lines in document["known_mistakes"].split():
        first, last = map(int, lines.split("-"))
        if step["file"] == document["path"] and first <= step["line"] <= last:
            return lines
    return None


def notable(document, steps, every_step):
    """The steps that a change should be judged by, under keys that two versions can share."""
    found = {}
    for step in steps:
        place = step["file"], step["line"]
        if step["verdict"] == "refuted":
            known = known_mistake(document, step)
            found[("known mistake", known) if known else ("report", *place)] = step
        elif step["role"] == "note":
            found["warning", *place] = step
        elif every_step and step["verdict"] in CHECKED:
            found["checked", *place] = step
    return found


def tally(steps, found):
    counts = Counter(key[0] for key in found if key[0] != "checked")
    counts["step"] = sum(step["role"] != "note" for step in steps or ())
    counts["checked"] = sum(step["verdict"] in CHECKED for step in steps or ())
    counts["unread document"] = steps is None
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("old")
    parser.add_argument("new", nargs="?")
    parser.add_argument("-k", default="", metavar="TEXT", help="only the rows that hold this text")
    parser.add_argument(
        "--steps", action="store_true", help="also list the lines that only one version checks"
    )
    parser.add_argument("--timeout", type=float, default=5.0, help="seconds for each step")
    parser.add_argument("-j", "--jobs", type=int, default=1, help="documents at a time")
    cache = user_cache_path("stepcheck-benchmarks")
    parser.add_argument("--mirrors", type=Path, default=cache, help="holds, or gets, OWNER+NAME/repo")
    options = parser.parse_args()
    with (HERE / "public_documents.csv").open(newline="") as file:
        documents = [row for row in csv.DictReader(file) if options.k in " ".join(row.values())]
    if not documents:
        parser.error(f"no document matches {options.k!r}")
    for name in {document["repository"] for document in documents}:
        mirror(name, options.mirrors)
    totals, worse = (Counter(), Counter()), False
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        versions = [Version(revision, Path(scratch), cache) for revision in (options.old, options.new)]
        results = pool.map(lambda document: reports(document, versions, options), documents)
        for document, pair in zip(documents, results, strict=True):
            old, new = found = [notable(document, steps or (), options.steps) for steps in pair]
            for total, steps, kept in zip(totals, pair, found, strict=True):
                total.update(tally(steps, kept))
            changes = [("-", key, old[key]) for key in old if key not in new]
            changes += [("+", key, new[key]) for key in new if key not in old]
            if changes:
                print(f"{document['repository']} at {document['commit'][:8]}", flush=True)
            for sign, (kind, *_), step in changes:
                worse |= (sign, kind) in (("-", "known mistake"), ("+", "report"))
                what = " ".join((step["claim"] or step["basis"]).split())
                print(f"  {sign} {kind}: {step['file']}:{step['line']}: {what[:200]}", flush=True)
            worse |= pair[1] is None and pair[0] is not None
    print(f"\n{len(documents)} documents{'old':>17}{'new':>8}")
    for name in ("step", "checked", "known mistake", "report", "warning", "unread document"):
        title = {"checked": "steps checked", "report": "other reports"}.get(name, name + "s")
        print(f"{title:<21}{totals[0][name]:>8}{totals[1][name]:>8}")
    return int(worse)


if __name__ == "__main__":
    sys.exit(main())
