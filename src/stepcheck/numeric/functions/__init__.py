"""The table of functions, keyed by SymPy's class. Adding a function means adding one entry."""

import sympy as sp

from stepcheck.numeric.functions.appell import APPELL
from stepcheck.numeric.functions.discrete import DISCRETE
from stepcheck.numeric.functions.elementary import ELEMENTARY
from stepcheck.numeric.functions.entry import Entry
from stepcheck.numeric.functions.higher import HIGHER
from stepcheck.numeric.functions.hypergeometric import HYPERGEOMETRIC
from stepcheck.numeric.functions.special import SPECIAL

FUNCTIONS: dict[type, Entry] = {
    **ELEMENTARY,
    **SPECIAL,
    **DISCRETE,
    **HYPERGEOMETRIC,
    **HIGHER,
    sp.appellf1: APPELL,
}
