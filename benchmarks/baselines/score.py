#!/usr/bin/env python3
"""Scores stepcheck, or a plain checker, on files of claims whose truth is known.

    python benchmarks/baselines/score.py tests/sampling/claims.jsonl [--checker sympy] [--show]

A row has `where`, `truth`, and either `lhs`, `rel` and `rhs` in SymPy's notation or, for stepcheck, `latex`.
The last line printed is the score as JSON.
"""

import argparse
import json
import multiprocessing
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import plain_checkers
import sympy

LIMIT = 10  # seconds a claim, for every checker
ANSWERS = {"proved": True, "confirmed": True, "refuted": False}


def limited(function, *args):
    """function(*args) in a child process; None if it fails or runs past the limit."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def run():
        try:
            sender.send(function(*args))
        except Exception:
            sender.send(None)

    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    answer = receiver.recv() if receiver.poll(LIMIT) else None
    child.kill()
    child.join()
    return answer


def repairs(row, offered):
    """Whether `offered` equals the known corrected right-hand side, and is about as short."""
    known = plain_checkers.expression(row["repair"])
    offered = offered.xreplace({s: sympy.Symbol(s.name) for s in offered.atoms(sympy.Symbol)})
    echoes = offered != known and offered == plain_checkers.expression(row["lhs"])
    if echoes or sympy.count_ops(offered) > sympy.count_ops(known) + 3:
        return False
    same = sympy.Eq(offered, known, evaluate=False)
    return offered == known or bool(limited(plain_checkers.with_sampling, same, row["where"]))


def ask(checker, claim, where):
    """The checker's answer (True, False or None), its verdict and its repair."""
    if checker != "stepcheck":
        return limited(plain_checkers.CHECKERS[checker], claim, where), None, None
    import stepcheck

    try:
        result = stepcheck.check(claim, where=where, timeout=LIMIT)
    except Exception as error:
        print(f"{claim}: {error!r}", file=sys.stderr)
        return None, "crashed", None
    return ANSWERS.get(str(result.verdict)), str(result.verdict), result.repair


def score(rows, checker, show):
    tally, seconds = Counter(), []
    warm_up = plain_checkers.relation({"lhs": "Integral(cos(t), (t, 0, x))", "rel": "==", "rhs": "sin(x)"})
    if checker == "stepcheck":
        ask(checker, warm_up, "")
    else:
        plain_checkers.CHECKERS[checker](warm_up, "")
    for row in rows:
        claim = row.get("latex") or plain_checkers.relation(row)
        start = time.perf_counter()
        answer, verdict, repair = ask(checker, claim, row["where"])
        seconds.append(time.perf_counter() - start)
        outcome = "undecided" if answer is None else "right" if bool(answer) == row["truth"] else "wrong"
        tally[outcome] += 1
        if row.get("family") in ("trap", "report"):
            tally.update(traps=1, traps_right=int(outcome == "right"))
        tally["true"] += row["truth"]
        tally["repairable"] += bool(row.get("repair"))
        tally["crashed"] += verdict == "crashed"
        tally["proved"] += row["truth"] and verdict == "proved"
        if row.get("repair") and repair is not None:
            tally["repaired"] += repairs(row, repair)
        if show and outcome != "right":
            print(outcome, row["id"], f"{seconds[-1]:.2f} s", claim, row["where"], sep=" | ", flush=True)
    counts = ["right", "wrong", "undecided", "crashed", "traps", "traps_right"]
    counts += ["true", "proved", "repairable", "repaired"]
    return (
        {"checker": checker, "claims": len(rows)}
        | {name: tally[name] for name in counts}
        | {
            "median_s": round(statistics.median(seconds), 4),
            "total_s": round(sum(seconds), 1),
        }
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--checker", choices=["stepcheck", *plain_checkers.CHECKERS], default="stepcheck")
    parser.add_argument("--show", action="store_true", help="print each claim that was not answered rightly")
    options = parser.parse_args()
    claims = [json.loads(line) for file in options.files for line in file.read_text("utf-8").splitlines()]
    print(json.dumps(score(claims, options.checker, options.show)))
