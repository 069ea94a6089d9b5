"""The table of functions, keyed by SymPy's class. Adding a function means adding one entry."""

from stepcheck.numeric.functions.elementary import ELEMENTARY
from stepcheck.numeric.functions.entry import Entry

FUNCTIONS: dict[type, Entry] = {**ELEMENTARY}
