"""What a step takes from the text around it, and what tells a slip from an equation."""

import pytest


@pytest.mark.parametrize(
    "text",
    [
        r"For $0 < x < \pi$, \[ \sqrt{1 - \cos^2 x} = \sin x \]",
        r"Given $\pi(a|s)$ and $0 < g < 1$, \[ \sum_{t=0}^\infty g^t = \frac{1}{1-g} \]",
        r"Let $m \ne n$ be positive integers. \[ \int_0^\pi \cos mx \cos nx\,dx = 0 \]",
        r"Let $\lambda_\pm = a \pm b$. \[ \lambda_+ \lambda_- = a^2 - b^2 \]",
        r"Let $u(x,t) = \sin(x - ct)$. \[ u_{tt} = c^2 u_{xx} \]",
        r"Let $a_n = 2^n - 1$. \[ a_{n+1} = 2 a_n + 1 \]",
        r"Let $z = x + iy$. \[ z^* z = x^2 + y^2 \]",
        r"Let $\psi(x) = e^{ikx}$. \[ \int_0^L \psi^*(x)\,\psi(x)\,dx = L \]",
        r"Let $E = gm$, $p = gmv$ and $g = 1/\sqrt{1-v^2}$. \[ E^2 - p^2 = g^2 m^2 (1 - v^2) \]",
        r"Let $U = x^2 y$. \[ \frac{\partial U/\partial x}{\partial U/\partial y} = \frac{2y}{x} \]",
        r"\[ c^2 (1 - v^2/c^2)^{-1/2} = c^2 + \frac12 v^2 + O(v^4) \]",
        r"\[ \log_2 8 = 3\ \text{bits} \]",
        r"\[ \pi^2/6 = 1.6449\ldots \]",
    ],
)
def test_it_holds_with_no_note(proofread, text):
    [one] = proofread(text)
    assert one.result.verdict in ("proved", "confirmed")


@pytest.mark.parametrize(
    "text",
    [
        r"Let $x(t) = \cos\omega t$. \[ \dot x(t) = \omega\sin\omega t \]",
        r"Let $p = RT/V$. \[ V\left(\frac{\partial p}{\partial V}\right)_T = \frac{RT}{V} \]",
        r"Let $i > 0$ and $v = 1/(1+i)$. \[ 1 - v = \frac{i}{1+i} = iv^2 \]",
        r"Let $f(q) = aq - q^2$ and $q_* = a/2$. \[ f(q_*) = \frac{a^2}{2} \]",
        r"To solve it, \[ 0 = x^2 - 5x + 6 = (x-2)(x+3) \]",
        r"Solving for $v$, \[ v = \sqrt{\frac{2mgh}{m + m/2}} = \sqrt{\frac{2gh}{3}} \]",
        r"\[ a = \frac{mg}{m + \frac25 m} = \frac{7}{10} g \]",
        r"\[ \int_0^1 x^{n}\,dx = \frac{n!}{(n+1)!} = \frac1n \]",
        r"For $s > 0$, \[ \int_{-\infty}^\infty e^{-x^2/2s^2}\,dx = \sqrt{2\pi} \]",
        r"\[ \ln n! = n\ln n - n + \ln 2\pi n + O(1/n) \]",
    ],
)
def test_it_is_reported_once(proofread, text):
    assert sum(one.wrong for one in proofread(text)) == 1


@pytest.mark.parametrize(
    "text",
    [
        r"\[ \sigma_x\sigma_y = -\sigma_y\sigma_x \]",
        r"A projector has \[ (1-P)^2 = 1 - 2P + P^2 = 1 - P \]",
        r"Dropping constants, \[ \ln\left(3e^{-x^2}\right) = -x^2 \]",
        r"The median is defined by \[ \int_0^m e^{-x}\,dx = \int_m^\infty e^{-x}\,dx \]",
        r"\[ \frac{d}{dx}\left(e^x y\right) = xe^x \]",
        r"\[ |z|^2 = z^* z = z z^* \]",
        r"\[ \int_{a-1}^{a+1} \delta(x - a)\,dx = 1 \]",
        r"Let $U = cT$. \[ T\left(\frac{\partial U}{\partial T}\right)_S = 2cT \]",
        r"\[ \ln 2 = 1\ \text{bit} \]",
        r"At a jump, \[ 1 + \sum_{k=1}^\infty \frac{\sin(2k-1)t}{2k-1} = 1 \]",
        r"\[ U(-f) - L(-f) = Uf - Lf \]",
        r"\[ w = \delta\left(\frac{1}{r^3 s}\right) = \frac{-3\delta r/r - \delta s/s}{r^3 s} \]",
        r"A stationary point has \[ 2x + y = x + 2y = 0 \]",
    ],
)
def test_it_is_not_reported(proofread, text):
    assert not any(one.wrong for one in proofread(text))


def test_an_overlong_display_does_not_swallow_the_next(proofread):
    text = "$$" + "x + " * 10_000 + "1 = x$$\n\n$$(a+b)^2 = a^2 + 3ab + b^2$$\n"
    assert [one.step.line for one in proofread(text, "notes.md") if one.wrong] == [3]
