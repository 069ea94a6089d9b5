"""Notation that authors use, and that a literal reading would get wrong."""

import pytest

# The right formula, and one with a slip, take the place of @.
SLIPS = [
    (r"\mathcal L\{t^3 e^{4t}\} = \frac{6}{(s @ 4)^4}", "-", "+"),
    (r"\mathcal{L}[\cosh 5t] = \frac{@}{s^2 - 25}", "s", "5"),
    (r"\mathscr L(t \sin 3t)(s) = \frac{@ s}{(s^2 + 9)^2}", "6", "3"),
    (r"\mathcal L\{t\, u(t - 3)\} = e^{-3s} (1/s^2 + @/s)", "3", "2"),
    (r"\mathcal L\{g''(t)\} = s^2 \mathcal L\{g(t)\} - s g(0) @ g'(0)", "-", "+"),
    (r"\mathcal L^{-1}\left\{\frac{4}{(s + 2)^2 + 16}\right\} = e^{@2t} \sin 4t", "-", ""),
    (r"e^{3x}.e^{-y}.2.x = 2x.e^{3x @ y}", "-", "+"),
    (r"\sum_{j=0}^n \left(\begin{array}{c} n \\ j \end{array}\right) 3^j = @^n", "4", "3"),
    (r"(-)^5 (a - b)^3 = (b @ a)^3", "-", "+"),
    (r"\div(f \vb{A}) = f \div\vb{A} @ \vb{A} \cdot \grad f", "+", "-"),
    (r"\diffp[2]{}{y} (x y^4) = @ y^2 \diff{x^2/2}{x}", "12", "4"),
    (r"(2\hat\imath + 5\hat\jmath) \cdot (3\hat\imath - \hat\jmath) = @", "1", "11"),
    (r"(2\textbf{i} + 5\textbf{j}) \cdot (3\textbf{i} - \textbf{j}) = @", "1", "11"),
    (r"(fg)'(y) = f'(y) g(y) @ f(y) g'(y)", "+", "-"),
    (r"\left(\frac{d}{dy}\right)^4 e^{3y} = @ e^{3y}", "81", "27"),
    (r"(\bA\bx - \by)\T (\bA\bx - \by) = \bx\T\bA\T\bA\bx @ 2\by\T\bA\bx + \by\T\by \non", "-", "+"),
    (r"\int y \, d\cos y = y \cos y @ \int \cos y \, dy", "-", "+"),
    (r"\int_{y > 1} y^{-3} \, dy = \frac{1}{@}", "2", "3"),
    (r"\left(y^{5}\right)^{\prime \prime} = @ y^3", "20", "5"),
    (r"\underbrace{y^2 + y^2 + \dots + y^2}_{n + 1 \text{ terms}} = n y^2 @ y^2", "+", "-"),
    (r"(a - b)^3 \xlongequal{\text{expand}} a^3 - \mathcolor{red}{3a^2 b} + \hl{3ab^2} @ b^3", "-", "+"),
]
RIGHT = [
    r"\frac{d}{dy} (y^4 + y) = \mathbf{4y^3 + 1}",
    r"(A y)^{\mathbf{T}} B^{-\bm T} = y^{\textbf{T}} (B^{-1} A)^{\mathbf T}",
    r"\int_{-1}^1 \cos^4\theta \, d(\cos\theta) = \frac25",
    r"\int_1^9 \frac{d(y^2)}{y^2} = \ln 9",
    r"\int_0^1 y \, de^y = 1",
    r"e^{-j(\omega_1 - \omega) t} = e^{j \omega t} e^{-j \omega_1 t}",
    r"\overline{e^{i(\vec k, \vec y)}} = e^{-i(\vec y, \vec k)}",
    r"ln\,4 + ln 5 + lny = ln(20 y)",
    r"lim_{n \to \inf} \frac{2n}{n + 1} = 2",
    r"\log \Pi_j y_j^2 = 2 \Sigma_j \log y_j",
    r"\Sigma (y_i + z_i) = \Sigma y_i + \underset{i}{\Sigma} z_i",
    r"y^{\underline{2}} = y (y - 1)",
    r"\cos 60^o + \sin 30^0 = \sqrt(3 - 2)",
    r"(y^4)^{''} = 12 y^2",
    r"<u, v + w>=<u, v> + <u, w>",
    r"\triangledown_w (w^T w) \triangle t = 2 w \Delta t",
    r"\mathfrak{Im}((1 + i)^2) = 2",
    r"[9/2] = 4",
    r"\frac{\delta}{\delta y} (x y^2) = \frac{\delta (2y^2 x)}{\delta y} / 2",
    r"\int_0^1 \frac{d(1 + y^3)}{1 + y^3} = \ln 2",
    r"\int_{[1, \infty)} e^{-y} \, dy = \int_{\mathbb R_+} e^{-y - 1} \, \partial y",
    r"\sum_0^\infty \frac{y^k}{k!} = \exp^{y}",
    r"\lim_n \frac{3n}{n + 2} = 3 \quad \square",
    r"(y e^y)^{(4)} = (y + 4) e^y",
    r"e^(a - b) =_{(2)} \underline{\underline{e^a / e^b}}",
    r"\underbrace{c \cdots c}_{m} = c^m",
    r"\left({n \atop k}\right) k! (n - k)! = n!",
    r"\genfrac{(}{)}{0pt}{}{6}{2} = \frac{\splitfrac{20}{+ 10}}{2}",
    r"\frac{y^3}{3} \Big]_0^3 = 9",
    r"\frac{\mathrm{Beta}(p, q + 1)}{\mathrm{Beta}(p, q)} = \frac{q}{p + q}",
    r"B = 2c, \quad\text{and}\quad \frac{B(p, 2)}{\Gamma(p)} = \frac{1}{\Gamma(p + 2)}",
    r"(y(t) e^{-i k t})^* = y(t)^* e^{i k t}",
    r"\sum_{n=0}^\infty \delta[n - 2] z^{n} = z^2",
    r"\underset{m \times n}{A} \underset{n \times 1}{x} + A x = 2 A x",
    r"\sum_j W_ij x_j + \sum_k W_{ik} x_k = 2 \sum_k W_{ik} x_k",
    r"y = (a + b)^2 \qquad - 4ab = (a - b)^2",
    r"a = \begin{tikzpicture} \draw (0, 0); \end{tikzpicture} = 2b + b = 3b",
    r"\exp(a) \exp(2b)) = \exp(a + 2b)",
    r"4\hat x - \hat z = \begin{pmatrix} 4 \\ 0 \\ -1 \end{pmatrix}",
    r"4\vec e_1 - \vec e_2 = \begin{bmatrix} 4 \\ -1 \end{bmatrix}",
    r"2 [p \quad q]^T = \begin{bmatrix} 2p \\ 2q \end{bmatrix}",
    r"(g \circ h)'(y) = g'(h(y)) h'(y)",
    r"(\nabla^2 + k^2) \psi = \nabla^2 \psi + k^2 \psi",
    r"\int_0^2 3y (1 - y) = -2",
    r"(y^3 - 1) : (y - 1) = y^2 + y + 1",
    r"{}^t(AB) = {}^tB \, {}^tA",
    r"\vec a . (\vec b + \vec c) = \vec b \bullet \vec a + \vec c . \vec a",
    r"12 \div (1 + 2) = 4",
]


@pytest.mark.parametrize(("formula", "right", "wrong"), SLIPS)
def test_the_step_is_checked_and_its_slip_is_found(outcomes, formula, right, wrong):
    assert outcomes(rf"So \[ {formula.replace('@', right)} \]")[-1] in ("holds", "conditional")
    assert outcomes(rf"So \[ {formula.replace('@', wrong)} \]")[-1] == "wrong"


@pytest.mark.parametrize("formula", RIGHT)
def test_the_step_holds(outcomes, formula):
    assert outcomes(rf"So \[ {formula} \]")[-1] in ("holds", "conditional")


@pytest.mark.parametrize(
    ("definition", "formula"),
    [
        ("g(u, v) = (u v^2, u - v)", r"Dg = \begin{pmatrix} v^2 & @ u v \\ 1 & -1 \end{pmatrix}"),
        ("g(u, v) = u v^2", r"\nabla g(1, v) = \begin{pmatrix} v^2 \\ @ v \end{pmatrix}"),
        ("g(u, v) = u^2 v^2 / 2", r"g_{uv}(1, v) = @ v"),
        ("f(u) = u^2$ and $g(u) = u + 1", r"(f \circ g)(u) = u^2 + @ u + 1"),
    ],
)
def test_a_defined_function_is_differentiated_or_composed(outcomes, definition, formula):
    text = rf"Let ${definition}$. Then \[ {formula} \]"
    assert [outcomes(text.replace("@", factor))[-1] for factor in "23"] == ["holds", "wrong"]


@pytest.mark.parametrize(
    "formula",
    [
        r"\mathcal L(t) = \frac12 m \dot s^2 - m g s",
        r"\mathcal L(s_t) = \frac{1}{s^2}",
        r"\mathcal L(\theta) = \frac{2\theta}{s}",
        r"\mathcal L^{-1}\left\{\frac{1}{s + 3}\right\} = e^{-3t} 1(t)",
        r"\mathcal L^{-1}\left\{\frac{1}{s + 3}\right\} = e^{-3x}",
        r"MSE(\hat\theta) = E[(\hat\theta - \theta)^2]",
        r"\begin{pmatrix} \hat x \\ \hat y \end{pmatrix} = \begin{pmatrix} 1 \\ 0 \end{pmatrix}",
        r"y = 2. z = 3",
        r"\int_{-1}^1 \sin^2\theta \, d\cos\theta = \frac43",
        r"\left(\frac{3}{11}\right) \left(\frac{5}{11}\right) = \left(\frac{15}{11}\right)",
        r"\frac{\delta}{\delta \phi(x)} \int \phi(y)^2 \, dy = 2 \phi(x)",
        r"\underbrace{p + \dots + p}_{np} = n p",
    ],
)
def test_what_only_looks_like_it_is_not_judged(outcomes, formula):
    assert not {"wrong", "holds", "conditional"} & set(outcomes(rf"So \[ {formula} \]"))


def test_an_impulse_response_shows_no_step_wrong(outcomes):
    text = r"""Let \[ g[n] = \frac{1}{L} \sum_{m=-K}^{K} \delta[n - m]. \] Then
    \[ \sum_{m=-\infty}^\infty g[m] w^{-m} = \frac{1}{L} \sum_{m=-K}^{K} w^{-m}. \]"""
    assert "wrong" not in outcomes(text)
