"""What a step takes from the text around it. Each case gives the outcome of its last step."""

import pytest

# The right formula, and one with a slip, take the place of @.
FOLLOWS = {
    "restated": (r"\begin{align} P &= (a+b)^2 - b^2 \\ P &= @ \end{align}", "a^2 + 2ab", "a^2 - 2ab"),
    "rearranged": (r"\[ M a = F - k x - c v \] So \[ a + \frac{c}{M} v + \frac{k}{M} x = @ \]", "F/M", "F"),
    "arrow": (r"\[ 4y + 7 = 19 \implies 4y = @ \]", "12", "26"),
    "arrow between displays": (
        r"\[ m g h = \tfrac34 m v^2 \] \[ \Rightarrow v^2 = @ g h \]",
        r"\tfrac43",
        r"\tfrac34",
    ),
    "since": (r"Since $a+b=1$, \[ a^2+ab+b^2 = (a+b)^2-ab = @ \]", "1-ab", "1-2ab"),
    "defined after": (r"\[ (u+w)^2 - (u-w)^2 = @, \] where $z = uw$.", "4z", "2z"),
    "cited": (
        r"\section{A} \begin{equation} y = 3x + c \label{y} "
        r"\end{equation} \begin{equation} z = y^2 \label{z} \end{equation}"
        r"\section{B} Substituting \eqref{y} into \eqref{z} gives \[ z = 9x^2 + @ + c^2 \]",
        "6cx",
        "3cx",
    ),
    "typed number": (
        r"\section{A} \begin{equation} f(x) = x^3 \end{equation} \section{B} By (1), \[ f'(x) = @ \]",
        "3x^2",
        "2x^2",
    ),
    "far": (r"Let $f(x) = x^3$." + r" \[ a = b \]" * 60 + r" Then \[ f'(x) = @ \]", "3x^2", "2x^2"),
    "solved": (r"\[ \tfrac12 k x^2 = E \] Solving for $x$, \[ x = @ \]", r"\sqrt{2E/k}", r"\sqrt{E/k}"),
    "root": (r"Solve \[ x^2 - 5cx + 6c^2 = 0. \] One solution is therefore \[ x = @ \]", "3c", "-3c"),
    "stationary": (
        r"\[ S = \ln q - a q^2 \] Setting $\partial S/\partial q = 0$ gives \[ \frac1q = @ \]",
        "2aq",
        "aq",
    ),
    "differential equation": (
        r"It obeys \[ \dot b = r b + D, \qquad b(0) = 0, \] and so \[ b(t) = \frac{D}{r} (@) \]",
        "e^{rt} - 1",
        "e^{rt} + 1",
    ),
    "dots": (r"Let $k = K/L$. Then \[ \dot k = \frac{\dot K}{L} @ \frac{K \dot L}{L^2} \]", "-", "+"),
    "fields": (
        r"\[ \frac{\partial \rho}{\partial t} + \frac{\partial (\rho u)}{\partial x} = 0 \] Expanding,"
        r"\[ \frac{\partial \rho}{\partial t} + u \frac{\partial "
        r"\rho}{\partial x} @ \rho \frac{\partial u}{\partial x} = 0 \]",
        "+",
        "-",
    ),
    "inline": (r"Note that $(a+b)^2 = a^2 + @ + b^2$.", "2ab", "ab"),
    "inline numbers": (r"The total is $3 \times 17 = @$.", "51", "54"),
    "unknown function": (r"\[ \frac{d}{dx} \frac{g(x)}{x} = \frac{g'(x)}{x} @ \frac{g(x)}{x^2} \]", "-", "+"),
    "sum without limits": (r"\[ \sum_i (x_i - c)^2 = \sum_i x_i^2 @ 2c \sum_i x_i + N c^2 \]", "-", "+"),
    "family": (r"Let $a_n = 2^n - 1$. Then \[ a_{n+1} = 2 a_n @ 1 \]", "+", "-"),
    "partial derivatives": (r"Let $u(x,t) = \sin(x - ct)$. Then \[ u_{tt} = @ u_{xx} \]", "c^2", "-c^2"),
    "matrices": (
        r"Let $A$ and $B$ be $n \times n$ matrices. Then \[ (AB)^{-1} = @ \]",
        "B^{-1}A^{-1}",
        "A^{-1}B^{-1}",
    ),
    "gradient": (
        r"Let $X \in \mathbb{R}^{n \times d}$, $y \in \mathbb{R}^n$ and $L(w) = \|y - Xw\|^2$. Then"
        r"\[ \nabla_w L = 2 X^\top X w @ 2 X^\top y \]",
        "-",
        "+",
    ),
    "moments": (
        r"For a random variable $Z$ with mean $\mu$, \[ \mathbb{E}[Z^2] "
        r"- 2\mu\mathbb{E}[Z] + \mu^2 = \mathbb{E}[Z^2] @ \mu^2 \]",
        "-",
        "+",
    ),
    "densities": (r"\[ \log p(z \mid x) = \log p(x \mid z) + \log p(z) @ \log p(x) \]", "-", "+"),
    "proportional": (r"As a function of $n$, \[ \frac{(2n)^{3}}{5n} \propto n^{@} \]", "2", "3"),
    "limit named": (r"For small $q$, \[ \ln\cosh q \simeq \frac{q^2}{2} @ \frac{q^4}{12} \]", "-", "+"),
    "inequality": (r"For $x > 0$ we have \[ \ln(1 + x) @ x - \frac{x^2}{2} \]", r"\ge", r"\le"),
    "units": (r"\[ v = 2\,\text{m/s}^2 \times 5\,\text{s} = @\,\text{m/s} \]", "10", "12"),
    "per cent": (r"\[ \frac{3}{20} = @\% \]", "15", "25"),
    "decimals": (
        r"\[ \frac{0.9 \times 0.01}{0.9 \times 0.01 + 0.05 \times 0.99} = \frac{0.009}{@} \]",
        "0.0585",
        "0.0495",
    ),
    "boxed": (r"\[ \int_0^1 x^2\,dx = \frac13 \] Final answer: \[ \boxed{@} \]", r"\frac13", r"\frac12"),
    "series": (r"\[ \sum_{n=0}^\infty e^{-11an} = \frac{1}{1 @ e^{-11a}} \]", "-", "+"),
    "gradient set to zero": (
        r"\[ \nabla_w L = 2 X^\top (X w - y) + 2 \lambda w \] Setting it to zero gives "
        r"\[ \hat w = (X^\top X @ \lambda I)^{-1} X^\top y \]",
        "+",
        "-",
    ),
    "canonical commutator": (
        r"The operator $\hat b$ has $[\hat b, \hat b^\dagger] = 1$. Then "
        r"\[ \hat b \hat b^\dagger \hat b^\dagger = (\hat b^\dagger)^2 \hat b + @ \hat b^\dagger \]",
        "2",
        "3",
    ),
    "entries of a matrix": (
        r"For $M \in \mathbb{R}^{d \times d}$, \[ \mathrm{tr}(2 M^\top M) = @ \sum_{i,j} M_{ij}^2 \]",
        "2",
        "4",
    ),
    "mapping": (
        r"Let $g: \mathbb{R} \to \mathbb{R}, t \mapsto t^3 - 4t^2$. Then $g'(t) = @ - 8t$.",
        "3t^2",
        "2t^2",
    ),
    "brace": (
        r"\[ \underbrace{a^2 + b^2}_{= r} + 2ab + c = r + 2ab + c \] So \[ (a + b)^2 = r @ 2ab \]",
        "+",
        "-",
    ),
    "simplifies to": (r"\[ 3(u + v) = 2u + w \] which simplifies to \[ u + @ v = w \]", "3", "2"),
    "we get the equation": (r"\[ 3(u + v) = 2u + w \] We get the equation \[ u + @ v = w \]", "3", "2"),
    "derivative left unsaid": (
        r"\[ J = g w + \tfrac12 h w^2 \] Setting the derivative to zero gives \[ w^* = @ \frac{g}{h} \]",
        "-",
        "",
    ),
    "nearest root is trivial": (
        r"Let $0 < q < 1$ and \[ S = \frac{1}{1 - q} + \ln(1 - q) - c q^2 . \] "
        r"Setting $\partial S/\partial q = 0$ gives \[ \frac{q}{(1-q)^2} = @ c q \]",
        "2",
        "4",
    ),
    "arrow for a limit": (r"As $h \to 0$, \[ \frac{a^h - 1}{h} \to @ \ln a \]", "", "-"),
    "power of a mean": (
        r"For random variables $X$ and $Y$, \[ \mathbb{E}[3X^2 - Y^2] = 3\mathbb{E}[X^2] - \mathbb{E}@ \]",
        "[Y^2]",
        "[Y]^2",
    ),
    "a root under a fraction": (
        r"\[ \frac{x + y}{\sqrt{8}} - \frac{y}{2\sqrt2} = \frac{x}{@} \]",
        r"2\sqrt2",
        "2",
    ),
    "inline, given a definition": (r"Let $n = ab$. The count is $(a-1)(b-1) = n - a - b @ 1$.", "+", "-"),
    "a distant sort that does not fit": (
        r"\section{A} Let $K$ be a $2 \times 3$ matrix. \section{B} \[ \frac{K^2 - 1}{K + 1} = K @ 1 \]",
        "-",
        "+",
    ),
    "in French": (
        r"Nous avons montré que \[ 3(u + v) = 2u + w \] et nous obtenons donc \[ u + @ v = w \]",
        "3",
        "2",
    ),
    "three digits": (r"\[ \frac{\ln 2}{\ln(101/100)} \approx @ \]", "69.7", "67.7"),
    "complex": (r"Let $z = x + iy$. Then \[ z^* z = x^2 @ y^2 \]", "+", "-"),
}


@pytest.mark.parametrize(("text", "right", "wrong"), FOLLOWS.values(), ids=FOLLOWS)
def test_a_step_is_checked_in_its_context(outcomes, text, right, wrong):
    sound, unsound = (outcomes(text.replace("@", formula)) for formula in (right, wrong))
    assert "wrong" not in sound
    assert {"holds", "conditional"} & {*sound[-2:]}
    assert unsound.count("wrong") == 1


@pytest.mark.parametrize(
    "text",
    [
        r"For $0 < x < \pi$, \[ \sqrt{1 - \cos^2 x} = \sin x \]",
        r"Given $\pi(a|s)$ and $0 < g < 1$, \[ \sum_{t=0}^\infty g^t = \frac{1}{1-g} \]",
        r"Let $m \ne n$ be positive integers. \[ \int_0^\pi \cos mx \cos nx\,dx = 0 \]",
        r"Let $\lambda_\pm = a \pm b$. \[ \lambda_+ \lambda_- = a^2 - b^2 \]",
        r"Let $\psi(x) = e^{ikx}$. \[ \int_0^L \psi^*(x)\,\psi(x)\,dx = L \]",
        r"Let $E = gm$, $p = gmv$ and $g = 1/\sqrt{1-v^2}$. \[ E^2 - p^2 = g^2 m^2 (1 - v^2) \]",
        r"Let $U = x^2 y$. \[ \frac{\partial U/\partial x}{\partial U/\partial y} = \frac{2y}{x} \]",
        r"\[ c^2 (1 - v^2/c^2)^{-1/2} = c^2 + \frac12 v^2 + O(v^4) \]",
        r"\[ \log_2 8 = 3\ \text{bits} \]",
        r"\[ \pi^2/6 = 1.6449\ldots \]",
        r"\[ \log 8 = 3 \]",
        r"\[ 1836^{3/2} = 80,000 \]",
        r"\[ \frac18 = 0{,}125 \]",
        r"\[ (a+b)/2\,c + c/2\,(a-b) = ac \]",
        r"Since $p + q = 1$, \[ p^2 + pq + q^2 = (p+q)^2 - pq = 1 - pq \]",
        r"Let $f(x) = x^2$. Now let $f(x) = x^3$. \[ f(2) = 8 \]",
        r"Let $f(x) = x^2 - 2$. We seek the solutions of $f(x) = x$. Then \[ f'(2) = 4 \]",
        r"\[ F(x) = x^3 \] \[ \frac{dF}{dx}(x) = 3x^2 \]",
        r"\[ \sum_{i=1}^n (x_i - \bar x) = 0 \]",
        "Case 1: $x = 2$. Then \\[ x^2 + x = 6 \\]\n\nCase 2: $x = 3$. Then \\[ x^2 + x = 12 \\]",
    ],
)
def test_it_holds_with_no_note(outcomes, text):
    assert outcomes(text)[-1] == "holds"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $x(t) = \cos\omega t$. \[ \dot x(t) = \omega\sin\omega t \]",
        r"Let $p = RT/V$. \[ V\frac{\partial p}{\partial V} = \frac{RT}{V} \]",
        r"Let $i > 0$ and $v = 1/(1+i)$. \[ 1 - v = \frac{i}{1+i} = iv^2 \]",
        r"Let $f(q) = aq - q^2$ and $q_* = a/2$. \[ f(q_*) = \frac{a^2}{2} \]",
        r"To solve it, \[ 0 = x^2 - 5x + 6 = (x-2)(x+3) \]",
        r"Solving for $v$, \[ v = \sqrt{\frac{2mgh}{m + m/2}} = \sqrt{\frac{2gh}{3}} \]",
        r"\[ a = \frac{mg}{m + \frac25 m} = \frac{7}{10} g \]",
        r"\[ \int_0^1 x^{n}\,dx = \frac{n!}{(n+1)!} = \frac1n \]",
        r"For $s > 0$, \[ \int_{-\infty}^\infty e^{-x^2/2s^2}\,dx = \sqrt{2\pi} \]",
        r"\[ \ln n! = n\ln n - n + \ln 2\pi n + O(1/n) \]",
        r"The regularized loss is \[ (a+b)^2 = a^2 + 3ab + b^2 \]",
        r"The naive Bayes score is \[ (a+b)^2 = a^2 + 3ab + b^2 \]",
        r"Keys are taken mod 26. The alphabet is short. A letter has the chance \[ \frac{1}{26} = 0.36 \]",
        r"\section{A} Take $\mathbb{Z}_5$. \section{B} So \[ 3^2 \cdot 3 = 2 \]",
        r"The false positive rate is \[ (a+b)^2 = a^2 + 3ab + b^2 \]",
        r"Es gilt daher mit dieser Formel \[ (a+b)(a+b) = (a+b)^2 = a^2 + 3ab + b^2 \]",
    ],
)
def test_it_is_reported_once(outcomes, text):
    assert outcomes(text).count("wrong") == 1


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (r"\[ x^2 = x + 1 \]", "new-equation"),
        (r"\[ y'' + y = 0 \]", "new-equation"),
        (r"\[ AB - BA = 1 \]", "new-equation"),
        (r"\[ \sigma_x\sigma_y = -\sigma_y\sigma_x \]", "new-equation"),
        (r"\[ \int_0^1 cx\,dx = 1 \]", "new-equation"),
        (r"\[ \frac{d}{dx}\left(e^x y\right) = xe^x \]", "new-equation"),
        (r"\[ f'(x) = 0 = (1 - x)e^{-x} \]", "new-equation"),
        (r"A stationary point has \[ 2x + y = x + 2y = 0 \]", "new-equation"),
        (r"\begin{align} x + y &= 3 \\ -x + 2y &= 3 \end{align}", "new-equation"),
        (r"\[ f(x) = x^3 \] \[ f(x) = x^2 \] \section{Groups} \[ f(a+b) = f(a) + f(b) \]", "new-equation"),
        (r"Take $v = c$. \section{Next} Hence \[ (a+v)^2 - (a+c)^2 = 7a(v-c) \]", "new-equation"),
        (r"\[ m = \tanh 2m \]", "definition"),
        (r"\[ k = k + 1 \]", "definition"),
        (
            r"\[ n = \frac{1}{e^x + 1} \] Similarly, for bosons we get \[ n = \frac{1}{e^x - 1} \]",
            "definition",
        ),
        (
            r"\begin{example} \[ y = 2x + c^2 \] \end{example} "
            r"\begin{example} So \[ y = 3x + c^2 \] \end{example}",
            "definition",
        ),
        (r"\section{A} \[ w = a^2 + 2ab \] \section{B} Thus \[ w = a(a + 3b) \]", "uncertain"),
        (r"Solve \[ (x+1)^2 = x^2 + 3x + 1 \]", "hypothesis"),
        (r"The median is determined by \[ \int_0^m e^{-x}\,dx = \int_m^\infty e^{-x}\,dx \]", "hypothesis"),
        (r"It is false that \[ (x+1)^2 = x^2 + 3x + 1 \]", "disowned"),
        (r"Working modulo 7, \[ 3 \times 5 = 1 \]", "disowned"),
        (r"Take the group $\mathbb{Z}_5^*$. It is cyclic. Its powers are \[ 3^2 \cdot 3 = 2 \]", "disowned"),
        (r"Keys are taken mod 26. This one is weak. Then \[ 23 \cdot 11 = 19 \]", "disowned"),
        (r"Lösen Sie die Gleichung \[ (x+1)^2 = x^2 + 3x + 1 \]", "hypothesis"),
        (r"Il est faux que \[ (x+1)^2 = x^2 + 3x + 1 \]", "disowned"),
        (r"Ratkaise seuraava yhtälö \[ (x+1)^2 = x^2 + 3x + 1 \]", "foreign-prose"),
        (r"\[ \frac{2}{3} \times 0.71 = 0.475 \]", "rounded"),
        (r"\[ \frac{100}{9001} - \frac{101}{9000} = 0.01111 - 0.01122 \]", "rounded"),
        (r"\[ \frac{100}{3} = 33 \]", "rounded"),
        (r"\[ \ln\cosh q \simeq \frac{q^2}{3} \]", "approximation"),
        (r"\[ x^2 + y \le 2xy \]", "inequality"),
        (r"We claim that $m = \mu$. Then \[ 0 = a (m - \mu)^{7} + 3 (m - \mu) \]", "emptied"),
        (r"\[ c = 0 \] So \[ c = 0 \]", "repeats"),
        (r"\[ d(f) = 1 \] So \[ d(f) = d(g) \]", "definition"),
        (r"So \[ A \sin ka + B \cos ka = 0, \quad A \sin ka - B \cos ka = 0 \]", "new-equation"),
        (r"\[ (x + 3)(x - 2) = 0 \implies x + 3 = 0 \]", "hypothesis"),
        (r"\[ x = 11 \] So \[ x = 15 \]", "definition"),
        (r"\[ \pi^2 = \pi \]", "new-equation"),
        (r"Its diversity is low: \[ \pi = 1\% \]", "new-equation"),
        (r"\[ p + 2q = 1 \] Thus \[ p + 4q = 2 \]", "new-equation"),
        (r"\[ 0 = \dot m + \frac{dm}{dt} = 0 \]", "new-equation"),
        (r"Hence \[ \cos\theta = \cos(\theta + 360k) \]", "new-equation"),
        (r"For large $x$, \[ \sqrt{4x^2 + 1} \sim x \]", "approximation"),
        (r"\[ (a+b)^2 \neq a^2 + b^2 \]", "no-relation"),
        ("% stepcheck: skip\n\\[ 2 + 2 = 5 \\]", "silenced"),
    ],
)
def test_it_is_skipped_for_its_reason(outcomes, text, reason):
    found = outcomes(text)
    assert "wrong" not in found
    assert found[-1] == reason


def test_a_verdict_names_the_premises_that_it_used(steps):
    text = "\\begin{gather} y = 3x \\\\ w = 5 - c \\end{gather}\nLet $z = y^2$.\nThen \\[ z = 9x^2 \\]"
    assert set(steps(text)[-1].step.assumes) == {"(1)", "line 2"}
    assert set(steps(text.replace("9x", "6x"))[-1].step.assumes) == {"(1)", "line 2"}


def test_a_matrix_step_that_needs_symmetry_says_so(steps):
    [one] = steps(r"\[ (x+y)^\top A (x+y) = x^\top A x + 2 x^\top A y + y^\top A y \]")
    assert (one.result.verdict, one.result.holds_on) == ("conditional", "A symmetric")


def test_an_inline_formula_is_a_step_only_if_it_was_checked(outcomes):
    assert outcomes(r"Let $x = 2y$ and $z > 0$. Then $x^2 = 4y^2$, and $x + w = 1$.") == ["holds"]


def test_an_overlong_display_does_not_swallow_the_next(steps):
    text = "$$" + "x + " * 10_000 + "1 = x$$\n\n$$(a+b)^2 = a^2 + 3ab + b^2$$\n"
    assert [one.step.line for one in steps(text, "markdown") if one.wrong] == [3]


MATRICES = r"Let $S$ and $T$ be $n \times n$ matrices{}. Then \[ {} \] and also \[ {} \]"
AS_NUMBERS = "(S - T)^2 = S^2 - 2ST + T^2", "e^{S + T} = e^S e^T"


@pytest.mark.parametrize("remark", ["", ", which do not commute"])
def test_matrices_that_are_treated_as_numbers_are_wrong_each_time(outcomes, remark):
    assert outcomes(MATRICES.format(remark, *AS_NUMBERS)) == ["wrong", "wrong"]


def test_matrices_that_commute_may_be_treated_as_numbers(outcomes):
    inverse = "(ST)^{-1} = S^{-1} T^{-1}"
    assert outcomes(MATRICES.format(" that commute", AS_NUMBERS[0], inverse)) == ["disowned"] * 2
    assert "wrong" not in outcomes(MATRICES.format(" with $ST = TS$", *AS_NUMBERS))
    assert "wrong" not in outcomes(MATRICES.format("", "ST = TS", AS_NUMBERS[0]))


@pytest.mark.parametrize(
    ("text", "last"),
    [
        (r"So \[ \angle PQR + \angle QRP + \angle RPQ = 180^\circ \]", "unread"),
        (r"Hence \[ g(t) = 3 \] and \[ g(t) = -5 \] are the constant solutions.", "definition"),
        (r"We have \[ g(n)^3 = 27000. \] Therefore \[ g(n) = \sqrt[3]{27000} \]", "definition"),
    ],
)
def test_angles_and_other_solutions_are_no_mistakes(outcomes, text, last):
    assert outcomes(text)[-1] == last


@pytest.mark.parametrize(
    "text",
    [
        r"\[ 5c - 2|a + b| - 3c^2 = 5c + 2(a + b) - 3c^2 = 5c + 2a + 2b - 3c^2 \]",
        r"\[ G = D - (D^2 + K^2)^{1/2} = D - \left(D + \frac{K^2}{2D}\right) = -\frac{K^2}{2D} \]",
        r"\[ F = 2(b_1 + b_2) - 6b + \sqrt{b_1 b_2} = -4b_1 + 2b_2 + \sqrt{b_1 b_2} \]",
        r"\[ \arg\max_h (1 - 2 g(h)) = \arg\max_h (-2 g(h)) = \arg\min_h g(h) \]",
        r"\[ s^2 - 2as = c \] Solving, we get \[ s - a = \pm\sqrt{a^2 + c} \]",
        r"For matrices $H$ and $M$, \[ (H - M)(H - M) = HH - MH - HM + MM = H - M \]",
        r"So \[ \sum_{k=1}^K (n_k y_k - m_k) x_k = \sum_{k=1}^K n_k y_k x_k - \sum_{k=1}^K m_k x_k = 0 \]",
        r"\[ F = \tfrac23 a^3 - \tfrac13 a^2 + 2a = \tfrac23 (2a + 2) - \tfrac13 a^2 + 2a \]",
        r"\[ \tau = 2.5 \cdot 10^3 \cdot 4 \cdot 10^{-6} = 10 \]",
        r"So \[ D(f(x) g(x)) = (D f(x)) g(x) + f(x) (D g(x)) \]",
        r"\[ I = \int_a^b r(x) w(x)\,dx = \int_a^b q(x) w(x)\,dx + \int_a^b r(x) w(x)\,dx \]",
        r"Then \[ \frac{PQ}{PR} = \left(\frac{SQ}{SR}\right)^2 = \frac{16}{9} \]",
        r"\[ x^2 = 2 \] So \[ x = -1.41 \]",
    ],
)
def test_an_unstated_fact_is_no_slip(outcomes, text):
    assert "wrong" not in outcomes(text)


def test_a_definition_does_not_pass_as_the_solution_of_an_identity(outcomes):
    assert outcomes(r"\[ (x + t)^2 = x^2 + 2xt + t^2 \] Then \[ t = 3x^5 \]") == ["holds", "definition"]


def test_the_equations_of_a_system_are_no_slips_of_each_other(outcomes):
    system = r"We wish to solve \[ u - v = 3, \] \[ 2u + v = 9, \] for $u$ and $v$. "
    assert "wrong" not in outcomes(system + r"We add them to find \[ u + 2u - v + v = 3 + 9 \]")
    rows = r"\[ \begin{aligned} u + 2v + 3w &= 4 \\ 2u - v + 3w &= 1 \\ 3u + v + 6w &= 6 \end{aligned} \]"
    assert outcomes(rows) == ["new-equation"] * 3


def test_a_density_that_is_integrated_over_its_condition_is_no_recurrence(outcomes):
    text = r"\[ p(y) = \int p(y \mid x) p(x)\,dx \] So \[ p(x \mid y) = p(y \mid x) p(x) / p(y) \]"
    assert len(outcomes(text)) == 2
