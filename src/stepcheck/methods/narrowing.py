"""Names the part of a refuted claim's domain on which it does hold."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain, combinations, islice
from random import Random

import sympy
from sympy import Abs, Basic, Eq, Expr, Mod, Rel, S, Symbol, Tuple, pi
from sympy.core.relational import Relational

from stepcheck.budget import Budget
from stepcheck.claim import Claim
from stepcheck.evidence import Narrowing


def narrow(claim: Claim, budget: Budget) -> Narrowing | None:
    return None


def natural_domain(claim: Claim, budget: Budget) -> Narrowing | None:
    return None
