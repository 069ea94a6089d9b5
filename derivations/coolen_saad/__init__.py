"""A. C. C. Coolen and D. Saad (1999), on the dynamics of learning with restricted training sets, part I.

This file holds the symbols that all parts share. The parts follow the paper in order.
"""

from citing import Guide

from stepcheck import Derivation

paper = Derivation("Coolen & Saad 1999", copy="a machine transcription")
guide = Guide(paper)
section, after, before, added = guide.section, guide.after, guide.before, guide.added

N, p = paper.symbols("N p", where="N, p integer; N >= 2; p >= 2")
alpha, eta, t = paper.symbols("alpha eta t", where="alpha, eta, t > 0")
Q, R, q = paper.symbols("Q R q", where="Q > 0; R real; 0 < q < 1")
x, y, z, k, u, v = paper.symbols("x y z k u v", where="x, y, z, k, u, v real")
xprime, yprime, uprime, vprime = paper.symbols(
    "xprime yprime uprime vprime", where="xprime, yprime, uprime, vprime real"
)
i, j, m, mu, nu = paper.symbols("i j m mu nu")
