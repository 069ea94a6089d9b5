"""The table of functions, keyed by SymPy's class. Adding a function means adding one entry."""

from stepcheck.numeric.functions.discrete import DISCRETE
from stepcheck.numeric.functions.elementary import ELEMENTARY
from stepcheck.numeric.functions.entry import Entry
from stepcheck.numeric.functions.hypergeometric import HYPERGEOMETRIC
from stepcheck.numeric.functions.special import SPECIAL

FUNCTIONS: dict[type, Entry] = {**ELEMENTARY, **SPECIAL, **DISCRETE, **HYPERGEOMETRIC}
