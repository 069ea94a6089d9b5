"""J. P. Neirotti and L. Franco, J. Phys. A 43 (2010) 445103, on committee machines with many layers.

This file holds the symbols that all parts share. The parts follow the paper in order.
"""

from citing import Guide

from stepcheck import Derivation

paper = Derivation("Neirotti & Franco 2010", copy="a machine transcription")
guide = Guide(paper)
section, after, before, added = guide.section, guide.after, guide.before, guide.added

p = paper.symbols("p", where="0 < p < 1")
zeta_1, zeta_2, zeta_3 = paper.symbols("zeta_1:4", where="zeta_1, zeta_2, zeta_3 >= 0")
tau, taubar = paper.symbols("tau taubar", where="tau in {-1, 1}; taubar in {-1, 1}")
