"""Notation to which the quick models give the meaning that its author intends."""

import pytest

# The right formula, and one with a slip, take the place of @.
HOLDING = {
    "a run of variables": (
        r"p(y_1,\ldots,y_k,h_k) = p(y_k \mid y_1,\ldots,y_{@},h_k)\,p(y_1,\ldots,y_{k-1},h_k)",
        "k-1",
        "k-2",
    ),
    "a run with a colon": (r"\log p(y_{1:t}) = \log p(y_t \mid y_{1:t-1}) + \log p(y_{1:@})", "t-1", "t"),
    "the chain rule": (r"\log p(u_1,\dots,u_N) = \sum_{i=@}^N \log p(u_i \mid u_1,\dots,u_{i-1})", "1", "2"),
    "members under a sum": (
        r"\sum_{i=1}^N \log p(y_i, h_i) = \sum_{i=1}^N \log [p(y_i \mid h_i)\,p(@)]",
        "h_i",
        "y_i",
    ),
    "values of a variable": (
        r"2\,p(c=k \mid y) = \frac{2\,p(y \mid c=k)\,p(c=k)}{\sum_{j=1}^K p(y \mid c=j)\,p(c=@)}",
        "j",
        "k",
    ),
    "a partition": (r"1 - P(D) = 1 - \sum_{i=@}^n P(D \mid H_i)\,P(H_i)", "1", "2"),
    "a dummy in a plain font": (r"\log p(\mathbf y) = \log \sum_h p(\mathbf y @ \mathbf h)", ",", r"\mid"),
    "two letters for one law": (r"\pi(a \mid y)\,p(y) = p(y \mid a)\,\pi(@)", "a", r"a \mid y"),
    "a mean under its density": (r"E[Y^2] = \int_{-\infty}^\infty y^@ f(y)\,dy", "2", "3"),
    "a conditional mean": (r"E[a \mid y] = \int_0^\infty a\,\pi(@)\,da", r"a \mid y", "a"),
    "a run of events": (
        r"P(Y_1=y_1,\dots,Y_n=y_n) = P(Y_1=y_1) P(Y_2=y_2,\dots,Y_n=y_n \mid Y_@=y_@)",
        "1",
        "0",
    ),
    "densities with labels": (r"f_{U|V}(u|v)\,f_V(v) = f_{V|U}(v|u)\,f_@", "U(u)", "V(u)"),
    "a mean with a bar below": (r"\mathbb E_{h|y,a^t}[g(h)] = \sum_h g(h)\,p(h|@)", "y,a^t", "y"),
    "a plain E with a density": (r"E_{q(h)} g(h) = \sum_h g(h)@\,q(h)", "", "^2"),
    "an impulse under an integral": (r"\int_{-\infty}^\infty 2 g(s)\,\delta(2s - a)\,ds = g(@)", "a/2", "a"),
    "index notation": (
        r"\epsilon_{ijk}\epsilon_{klm}\partial_j\partial_l A_m"
        r" = \partial_i\partial_k A_k @ \partial_k\partial_k A_i",
        "-",
        "+",
    ),
    "indices beside vectors": (r"\nabla\cdot(a\mathbf b) = b_k\partial_k a + a\,\partial_k b_@", "k", "l"),
    "coordinates": (r"\partial_i (x_j x_k) = x_k\delta_{ij} + x_@\delta_{ik}", "j", "k"),
    "a tail": (r"P(Y > c) = \int_@^\infty f_Y(s)\,ds", "c", "0"),
    "a term after an argmin": (r"\arg\min_w (w - a)^2 - b = \arg\min_w (w @ a)^2", "-", "+"),
    "small numbers": (r"\frac{d}{dx}\arcsin 8x = \frac{1}{\sqrt{1 - 64x^2}}\frac{d}{dx}(@x)", "8", "4"),
    "entropy": (r"H(U, V) = H(U) + H(@)", r"V \mid U", r"U \mid V"),
    "information": (r"I(U; V) = H(U) + H(V) @ H(U, V)", "-", "+"),
    "standardising": (r"P(Y > c) = P\left(\frac{Y - a}{b} > \frac{c @ a}{b}\right)", "-", "+"),
    "a complement": (r"P(Y > 4) = 1 - P(Y @ 4)", r"\le", "<"),
    "an interval": (r"P(a < Y \le b) = F(b) @ F(a)", "-", "+"),
    "a narrow interval": (r"P(|Y - 90| < 3) = P(87 < Y < @)", "93", "94"),
    "a monotone map": (r"P(e^Y \le c) = P(Y \le @)", r"\ln c", "e^c"),
    "a standard normal": (r"P(Z > c) = 1 - \Phi(@c)", "", "-"),
    "the place of a maximum": (r"\arg\max_a p(y \mid a) = \arg@_a \log p(y \mid a)", r"\max", r"\min"),
    "a constant divisor": (
        r"\arg\max_c \frac{p(y \mid c)\,p(c)}{p(@)} = \arg\max_c p(y \mid c)\,p(c)",
        "y",
        "c",
    ),
    "a weight under a minimum": (
        r"\arg\min_w [(y - w)^2 / 2 + a w^2] = \arg\min_w [(y - w)^2 + @ a w^2]",
        "2",
        "3",
    ),
    "a maximum": (r"\max_x [f(x) + g(@)] = g(y) + \max_x f(x)", "y", "x"),
    "what is estimated": (r"E[(\hat b - b)^2] = (E[\hat b - b])^2 @ \mathrm{Var}(\hat b)", "+", "-"),
    "a constant mass": (
        r"\frac{d}{dt}(m \dot{\mathbf q}^2) = @ m \dot{\mathbf q}\cdot\ddot{\mathbf q}",
        "2",
        "3",
    ),
    "a constant term": (
        r"\frac{d}{da} \log(b + c) + \frac{d}{da} \log(1 - a) = @\frac{1}{1 - a}",
        "-",
        "",
    ),
}
CONDITIONAL = {
    "parameters": (r"\log p(y, h; \alpha, \beta) = \log [p(y \mid h; \beta)\,p(@; \alpha)]", "h", "y"),
    "listed values": (r"P(U=1) = P(U=1, V=0) + P(U=@, V=1)", "1", "0"),
    "a continuous variable": (r"P(Y > c) = 1 - P(Y < @)", "c", "2c"),
    "a count": (r"P(Y \ge 5) = 1 - P(Y \le @)", "4", "5"),
    "a constant": (r"\mathrm{Var}(s Y + r) = \mathrm{Var}(s Y) @", "", "+ 1"),
    "a mean by its letter": (r"E[(Y - \mu)^2] = E[Y^2] @ \mu^2", "-", "+"),
    "a correlation": (r"\mathrm{Var}(U - V) = \sigma_U^2 + \sigma_V^2 @ 2\rho\sigma_U\sigma_V", "-", "+"),
    "the variance of a sample": (
        r"\mathrm{Var}\left(\frac1n\sum_{i=1}^n Y_i\right) = \sigma^2 / @",
        "n",
        "n^2",
    ),
    "a unit step": (r"\int_{-\infty}^\infty g(t)\,u(t - b)\,dt = \int_@^\infty g(t)\,dt", "b", "0"),
    "a step under a sum": (r"\sum_{k=-\infty}^\infty c^k u[k - 2] = \sum_{k=@}^\infty c^k", "2", "1"),
    "an eigenvalue": (r"\langle\phi|A_n|\phi\rangle = A_n@\langle\phi|\phi\rangle", "", "^2"),
    "a capital vector": (r"V^T B V = \mathrm{tr}(@B V V^T)", "", "2"),
    "large numbers": (r"\sqrt{x - 6}\sqrt{x - 8} = \sqrt{x^2 - @x + 48}", "14", "12"),
    "a sample": (r"\mathrm{Var}\left(\sum_{i=1}^n Y_i\right) = @ \mathrm{Var}(Y)", "n", "n^2"),
}
PASSES = {"holds", "conditional"}


@pytest.mark.parametrize(
    ("verdict", "formula", "right", "slip"),
    [
        pytest.param(verdict, *case, id=name)
        for verdict, cases in (("holds", HOLDING), ("conditional", CONDITIONAL))
        for name, case in cases.items()
    ],
)
def test_a_true_step_passes_and_one_with_a_slip_does_not(outcomes, verdict, formula, right, slip):
    assert outcomes(rf"\[ {formula.replace('@', right)} \]") == [verdict]
    assert not PASSES & {*outcomes(rf"\[ {formula.replace('@', slip)} \]")}


@pytest.mark.parametrize(
    "formula",
    [
        r"\int q(y)\,dy = \int p(x)\,dx",
        r"P(Y=1) + P(Y=2) = \frac{2}{6}",
        r"\sum_{k=0}^{n} P(Y=k) = 1 - q^n",
        r"P(Z \le -1.2) = P(Z \ge 1.2)",
        r"\mathrm{Var}(Y) = \sigma^2",
        r"E[\bar Y^2] = \sigma^2 + \mu^2",
        r"p_i x_i = p_j x_j",
        r"E[y^2 \mid a] = 2\int_0^\infty y^2 p(y \mid a)\,dy",
        r"E[y_t] = E[y_{t-1}]",
        r"p(y_t \mid y_1,\dots,y_{t-1}) = p(y_t \mid y_{t-1})",
        r"\max_x [f(x) + g(x)] = \max_x f(x) + \max_x g(x)",
        r"\frac{d}{dx} x^2 + \frac{d}{dx} y^2 = 2x",
    ],
)
def test_what_only_the_text_could_justify_gets_no_verdict(outcomes, formula):
    assert not (PASSES | {"wrong"}) & {*outcomes(rf"So \[ {formula} \]")}


def test_the_members_of_a_family_of_vectors_are_vectors(outcomes):
    text = r"Let $b$ and $b_i$ be vectors, and $A$ a matrix. \[ A (b_1 + b_2) - A b_2 = A b_1 \]"
    assert outcomes(text) == ["holds"]
    assert outcomes(text.replace("= A b_1", "= b_1 A")) != ["holds"]
