"""Reference tables in which every printed digit is certified."""

from stepcheck.tables.catalogue import J, a, discrepancy, hebb, infinite_alpha, tree
from stepcheck.tables.table import Column, Table

__all__ = ["Column", "J", "Table", "a", "discrepancy", "hebb", "infinite_alpha", "tree"]
