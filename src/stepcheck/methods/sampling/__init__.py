"""Attacks a claim at exact points of its domain."""

from stepcheck.methods.sampling.assault import attack
from stepcheck.methods.sampling.comparison import compare
from stepcheck.methods.sampling.families import instances
from stepcheck.methods.sampling.finding import Finding, Status
from stepcheck.methods.sampling.instance import Instance
from stepcheck.methods.sampling.region import generic_points, region_of, simple_points

__all__ = [
    "Finding",
    "Instance",
    "Status",
    "attack",
    "compare",
    "generic_points",
    "instances",
    "region_of",
    "simple_points",
]
