"""Boolean functions of ±1 inputs: their Fourier spectra and their discrepancy (section 4 and Appendix D).

A function maps an array with one input a row to one output a row, as ±1 or as booleans. True is +1.
"""

from stepcheck.models.boolean.fourier import degree_weights, discrepancy, from_weights, spectrum
from stepcheck.models.boolean.functions import majority, parity, rowwise, tribe, truth_table
from stepcheck.models.boolean.sampling import sample

__all__ = [
    "degree_weights",
    "discrepancy",
    "from_weights",
    "majority",
    "parity",
    "rowwise",
    "sample",
    "spectrum",
    "tribe",
    "truth_table",
]
