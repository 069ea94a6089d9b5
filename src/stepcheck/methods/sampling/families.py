"""Stands concrete cases in for whatever is arbitrary in a claim."""

from collections.abc import Iterator

from stepcheck.claim import Claim
from stepcheck.methods.sampling.instance import Instance


def instances(claim: Claim) -> Iterator[Instance]:
    yield Instance(claim)
