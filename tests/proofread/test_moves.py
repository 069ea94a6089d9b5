"""Steps that use an earlier equation in another form, or do to it what the words say."""

import pytest

# The right formula, and one with a slip, take the place of @.
MOVES = {
    "first-order condition": (
        r"Profit is \[ \pi(q) = (a - b q) q - c q. \] The first-order condition is \[ a - @ q - c = 0 \]",
        "2 b",
        "b",
    ),
    "steady state": (
        r"\[ \dot n = r - (a + b) n \] In the steady state, \[ n^* = \frac{r}{a @ b} \]",
        "+",
        "-",
    ),
    "log-likelihood": (
        r"\[ L(p) = p^k (1-p)^{n-k} \] The log-likelihood is \[ \ell(p) = k \log p + (n @ k) \log(1-p) \]",
        "-",
        "+",
    ),
    "total differential": (r"Let $H = U + p V$. Then \[ dH = dU + p\,dV @ V\,dp \]", "+", "-"),
    "implicit derivative": (
        r"\[ x^2 + x y + y^3 = 7 \] Differentiating gives"
        r"\[ 2x + y + x \frac{dy}{dx} + @ y^2 \frac{dy}{dx} = 0 \]",
        "3",
        "2",
    ),
    "iterated recurrence": (r"\[ T(n) = 2T(n/2) + n \] and so \[ T(n) = 4T(n/4) + @ n \]", "2", "3"),
    "proportion": (
        r"\[ p(x) \propto x^{a} e^{-b x} \] and so \[ \log p(x) = a \log x @ b x + \text{const} \]",
        "-",
        "+",
    ),
    "equality after a proportion": (
        r"So \[ f(x) \propto e^{-(x-m)^2/2} = e^{-(x^2 @ 2 m x + m^2)/2} \]",
        "-",
        "+",
    ),
    "momentum": (
        r"\[ L = \frac{m}{2} (\dot r^2 + r^2 \dot\theta^2) - V(r) \]"
        r"So \[ \frac{\partial L}{\partial \dot \theta} = m @ \dot\theta \]",
        "r^2",
        "r",
    ),
    "real part": (r"So \[ \Re(z w) = \Re z \Re w @ \Im z \Im w \]", "-", "+"),
    "bar beside a real part": (r"So \[ |z + w|^2 = |z|^2 + |w|^2 @ 2 \Re(z \bar w) \]", "+", "-"),
    "law under a mean": (r"So \[ \mathbb{E}_{G \sim \mathcal{N}(0, 1)}[e^{tG}] = e^{t^2@} \]", "/2", ""),
    "coefficients": (r"So \[ \operatorname{Var}(2aX + b) = @ a^2 \operatorname{Var}(X) \]", "4", "2"),
    "a part that an equation replaces": (
        r"Let $j = \sqrt{-1}$. \[ A^{n+1} = A^n (1 - j C \sin\theta) \] so"
        r"\[ \left| \frac{A^{n+1}}{A^n} \right|^2 = 1 + @ \sin^2\theta \]",
        "C^2",
        "C",
    ),
    "a constant that should be 1": (r"So \[ s = (x + 1)(x^2 - x + 1) = x^3 + @ \]", "1", "2"),
    "second difference": (
        r"So \[ f''(x) = \lim_{h \to 0} \frac{f(x + h) + f(x - h) - 2 f(x)}{@} \]",
        "h^2",
        "h",
    ),
    "under an integral with no value": (
        r"So \[ P = \int_{-\infty}^\infty S(u) h(u - w) (u + a)^2\,du"
        r"= \int_{-\infty}^\infty S(u) h(u - w) (u^2 @ 2 a u + a^2)\,du \]",
        "+",
        "-",
    ),
    "events": (r"\[ P(A \cup B) = P(A) + P(B) @ P(A \cap B) \]", "-", "+"),
    "after two cases": (r"Take $x < 1$ or $x > 3$. Recall \[ \sin(i x) = @ i \sinh(x) \]", "", "-"),
    "a trait of the Hessian": (
        r"The Hessian of $f$ is positive definite. So \[ u = (f + g)^2 = f^2 + @ f g + g^2 \]",
        "2",
        "3",
    ),
    "substitution": (r"Let $u = 1 + x^2$. Then \[ \int x e^{1+x^2}\,dx = @ \int e^u\,du \]", r"\frac12", "2"),
    "separated variables": (
        r"\[ \frac{dy}{dx} = \frac{2x (2 + y^2)}{y} \] So \[ \int \frac{y}{2 + y^2}\,dy = \int @ x\,dx \]",
        "2",
        "3",
    ),
    "poles": (r"\[ \frac{d}{dx} \cot x = @ \csc^2 x \]", "-", ""),
    "symbols that drop out": (r"So \[ w = \lim_{x \to 0} \frac{a x}{x + b} = @ \]", "0", "1"),
    "a variance that tends": (r"So \[ w = \lim_{s^2 \to 0} \frac{t^2}{s^2 + t^2} = @ \]", "1", "0"),
    "digits after pi": (r"So \[ w = 2\pi5000/44100 = @\pi/441 \]", "100", "10"),
    "a value that opens an arrow": (
        r"Let $f(x) = 4 - 6x - 8x^2$. So \[ f(1) = @ \Rightarrow \] it is no maximum.",
        "-10",
        "-12",
    ),
    "such that, after a value": (
        r"\[ \frac{m^2}{h^3} (t - s) = F(v) \] We set $s = 0$, such that \[ \frac{@}{h^3} t = F(v) \]",
        "m^2",
        "m",
    ),
    "decimals beside a large term": (
        r"Let $H = z + 1 - 0.2 z^{-2} + 4 z^{-10}$."
        r"So \[ z^{-2} H = z^{-1} + @ z^{-2} - 0.2 z^{-4} + 4 z^{-12} \]",
        "",
        "3",
    ),
    "a Chinese full stop": (r"So \[ s = (a + b)^2 = a^2 + @ a b + b^2 \text{。} \]", "2", "3"),
    "matrices of numbers": (
        r"So \[ \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} \begin{pmatrix} 0 & 1 \\ 1 & 0 \end{pmatrix}"
        r" = \begin{pmatrix} @ \end{pmatrix} \]",
        r"2 & 1 \\ 4 & 3",
        r"3 & 4 \\ 1 & 2",
    ),
    "length": (r"So \[ |\vec p - \vec q|^2 = p^2 + q^2 @ 2 \vec p \cdot \vec q \]", "-", "+"),
    "product that is broken under its factor": (
        r"So \begin{align*} x^3 - x = x &(x @ 1) \\ &\cdot (x + 1) \end{align*}",
        "-",
        "+",
    ),
    "per cent": (r"Therefore \[ 1 - \left(\frac{1}{2}\right)^2 = @\% \]", "75", "74"),
    "ridge": (
        r"Let $X\in\mathbb{R}^{n\times d}$, $y\in\mathbb{R}^n$. \[ L(w) = \|y - Xw\|^2 + \lambda \|w\|^2 \]"
        r"\[ L(w) = y^\top y - 2 w^\top X^\top y + w^\top X^\top X w + \lambda w^\top w \]"
        r"\[ \nabla_w L = -2X^\top y + 2 X^\top X w + 2\lambda w \]"
        r"Setting the gradient to zero gives $\hat w = (X^\top X @ \lambda I)^{-1} X^\top y$.",
        "+",
        "-",
    ),
    "tiny values": (r"So \[ 10^{-20} (x + y)^2 = 10^{-20} (x^2 + @ x y + y^2) \]", "2", ""),
}


@pytest.mark.parametrize(("text", "right", "wrong"), MOVES.values(), ids=MOVES)
def test_the_step_is_checked_and_its_slip_is_found(outcomes, text, right, wrong):
    assert outcomes(text.replace("@", right))[-1] in ("holds", "conditional")
    assert outcomes(text.replace("@", wrong))[-1] == "wrong"


@pytest.mark.parametrize(
    "text",
    [
        r"So \[ f(x) \propto e^{-x^2/2 + m x} = e^{-(x^2 - 2 m x + m^2)/2} \]",
        r"So \[ u = a + v (\cancel{c} - \cancel{c}) \]",
        r"So \[ \sum_\sigma \sum_i (1 + h\sigma_i)^2 = \sum_\sigma \sum_i (1 + h^2 \sigma_i^2) \]",
        r"So \[ \frac{1}{2} + \frac12 = \pmb{1} \]",
        r"\begin{tasks}(2) \task \[ f(x) = x^3 + 5x^2 + 3x + 1 + \sin x \]"
        r"\task So \[ f(x) = x^3 + 5x^2 - 3x + 1 + \sin x \] \end{tasks}",
        r"""Let $u = \tan\frac{x}{2}$, then \[ \sin x = \frac{2u}{1 + u^2} \;
        \csc x = \frac{1 + u^2}{2u} \]""",
        r"Let $\theta$ and $\eta$ be Grassmann numbers. Then \[ \frac{d}{d\eta}\theta\eta = -\theta \]",
        r"So \[ \frac{1}{2 k_0} dk^4 \delta(k_0 - w) = \frac{1}{2 k_0} dk^3 dk_0 \delta(k_0 - w) \]",
        r"Therefore \[ 1 - \left(\frac{2}{5}\right)^4 = 97\% \]",
    ],
    ids=[
        "constant",
        "struck out",
        "lists",
        "stressed 1",
        "tasks",
        "two equations",
        "Grassmann",
        "volume",
        "per cent",
    ],
)
def test_a_custom_is_no_slip(outcomes, text):
    found = outcomes(text)
    assert found and "wrong" not in found


def test_a_decimal_comma_does_not_part_two_statements(outcomes):
    assert outcomes(r"So \[ p = 1 - 0,9931841 = 0,0068159 = 6,8159 \cdot 10^{-3} \]")[1:] == [
        "holds",
        "holds",
    ]


def test_an_equation_of_motion_follows_from_its_lagrangian(outcomes):
    text = r"Let $L = \frac12 m \dot x^2 - \frac12 k x^2$. Lagrange's equation is \[ m \ddot x = @ k x \]"
    assert outcomes(text.replace("@", "-")) == ["holds"]
    assert outcomes(text.replace("@", "+")) != ["holds"]


def test_a_logarithm_needs_its_argument_to_be_positive(steps):
    (step,) = steps(r"So \[ \log (p^k (1-p)^{n-k}) = k \log p + (n - k) \log(1-p) \]")
    assert step.result.verdict.value == "conditional"
    assert "1 - p > 0" in step.result.holds_on or "p < 1" in step.result.holds_on


def test_a_phase_is_not_taken_to_be_zero(outcomes):
    text = r"So \[ e^{\ln |H(s)|} e^{i \angle H(s)} = e^{\ln|H(s)| @ i \angle H(s)} \]"
    assert outcomes(text.replace("@", "+")) == ["holds"]
    assert outcomes(text.replace("@", "-")) != ["holds"]


@pytest.mark.parametrize(
    "text",
    [
        r"Let $x = 0$. With $g(x) = \cos x$, \[ g(x)^2 = \cos^3 x \]",
        r"\[ f(x) = x^2 \] \[ f'(x) = 0 \] \[ 2 f(x) = 2 x^3 \]",
    ],
)
def test_a_variable_that_was_set_to_zero_proves_no_formula_in_it(outcomes, text):
    assert outcomes(text)[-1] not in ("holds", "conditional")


def test_a_value_of_zero_may_be_put_in(outcomes):
    assert outcomes(r"Let $u = 0$. Then \[ \frac12 m v^2 - \frac12 m u^2 = \frac12 m v^2 \]") == ["holds"]


def test_a_step_function_may_have_square_brackets(outcomes):
    assert outcomes(r"So \[ \Theta[1 - 3] x + \Theta[3 - 1] (x + 1)^2 = x^2 + 2x + 1 \]") == ["holds"]


def test_no_repair_empties_a_sum(outcomes):
    text = r"So \[ s = (a + b)^2 + \sum_{k=n}^{n+3} g(k) = a^2 + 2ab + b^2 + 0 \cdot n \]"
    assert "wrong" not in outcomes(text)


def test_no_repair_negates_what_stands_under_a_factorial(steps):
    (step,) = steps(r"Let $P \ge 0$ be an integer. So \[ \binom{N}{P} = \frac{N^P}{P!} + O(N^{-1}) \]")
    assert not step.result.holds
    assert "- P" not in (step.step.repair_latex or "")


@pytest.mark.parametrize(
    "text",
    [
        r"So \[ \mathbb{E}_{x \sim \mathcal{N}(0,1)}[x^2] + \mathbb{E}_{q}[x] = 1 \]",
        r"Let $H = U + p V$. Then \[ dH = dU + p\,dV \]",
        r"So \[ \lim_{x \to \infty}(x^2 - x) = \lim_{x \to \infty} x^2 - \lim_{x \to \infty} x \]",
        r"As $b \to 0$, \[ b \to 0 \]",
    ],
    ids=["another law", "lost differential", "infinity minus infinity", "its own limit"],
)
def test_nothing_passes_on_what_the_text_does_not_say(outcomes, text):
    assert outcomes(text)[-1] not in ("holds", "conditional")


@pytest.mark.parametrize(
    "text",
    [
        r"The elementwise product is \[ \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} \cdot"
        r"\begin{pmatrix} 2 & 1 \\ 1 & 2 \end{pmatrix} = \begin{pmatrix} 2 & 2 \\ 3 & 8 \end{pmatrix} \]",
        r"Profit is \[ \pi(q) = (a - b q) q - c q. \]"
        r"In a symmetric duopoly, the first-order condition is \[ a - 3 b q - c = 0 \]",
    ],
    ids=["another product", "another case"],
)
def test_words_may_set_a_case_of_their_own(outcomes, text):
    found = outcomes(text)
    assert found and "wrong" not in found


def test_a_step_function_may_have_sized_brackets_around_a_product(outcomes):
    left = r"\Theta\left[1 - 2(3 + 1)\right] x + \Theta\left[2(3 + 1) - 1\right] (x + 1)^2"
    assert outcomes(rf"So \[ {left} = x^2 + 2x + 1 \]") == ["holds"]


def test_a_slip_in_a_stationary_point_is_found_after_another_slip(outcomes):
    text, _, wrong = MOVES["ridge"]
    text = text.replace("- 2 w^", "+ 2 w^").replace("@", wrong)
    assert outcomes(text) == ["definition", "wrong", "holds", "wrong"]


def test_a_d_that_is_known_to_be_a_number_multiplies(outcomes):
    assert outcomes(r"Let $d > 0$ and $H = U + p V$. Then \[ dH = dU + p\,dV \]")[-1] == "holds"


def test_a_new_law_ends_the_old_one_even_if_it_is_unknown(outcomes):
    text = r"Let $X \sim Bernoulli(p)$. @ So \[ \mathbb{E}[2X + 1] = 2p + 1 \]"
    assert outcomes(text.replace("@", "")) == ["holds"]
    assert outcomes(text.replace("@", r"Now let $X \sim Waiting(p)$.")) == ["new-equation"]


def test_a_bar_under_an_integral_ends_the_inner_one(outcomes):
    text = r"\[ \int_0^1\int_0^1 x+y\,dy\,dx = \int_0^1 xy @ \frac{y^2}{2}\bigg|_0^1 dx \]"
    assert outcomes(text.replace("@", "+")) == ["holds"]
    assert outcomes(text.replace("@", "-")) != ["holds"]


def test_a_decimal_that_is_cut_where_its_neighbours_are_is_rounded(outcomes):
    text = r"So \[ \frac{0.004}{0.062} = @ \]"
    assert outcomes(text.replace("@", "0.0625")) == ["rounded"]
    assert outcomes(text.replace("@", "0.0925")) == ["wrong"]


def test_a_four_vector_is_squared_with_its_metric(outcomes):
    text = r"For this @, \[ s^2 = (ct, x, y, z)^2 = x^2 + y^2 + z^2 - c^2 t^2 \]"
    assert "wrong" in outcomes(text.replace("@", "vector"))
    assert "wrong" not in outcomes(text.replace("@", "four-vector"))


def test_an_entry_of_a_vector_is_not_its_length(outcomes):
    text = r"Let $\mathbf u = (u, v, w)$. Then \[ \mathbf u \cdot \mathbf u = u^2 \]"
    assert outcomes(text)[-1] not in ("holds", "conditional")


def test_the_number_of_a_broken_row_is_no_factor(outcomes):
    assert outcomes(r"So \begin{align*} (a+b)^2 = a^2 + 2ab & (2) \\ & + b^2 \end{align*}") == ["holds"]


def test_a_stated_independence_is_used(outcomes):
    text = r"Let $X$ and $Y$ be %s random variables. Then \[ E[XY] = E[X] E[Y] \]"
    assert outcomes(text % "independent") == ["holds"]
    assert outcomes(text % "two") == ["conditional"]


@pytest.mark.parametrize(
    ("left", "right", "repair"),
    [
        (r"e^{a - b} (1 + e^{b - a})", r"1 + e^{-a + b}", r"1 + e^{a-b}"),
        (r"\frac{p(x, z)}{p(x)}", r"\frac{p(x \mid z) p(z)}{\int p(x \mid z)\,dz}", r"\int p(x,z)\,dz"),
        (r"\int \arctan x\,dx", r"x \arctan x - \ln(1 + x^2) + C", r"- \frac{1}{2}\ln(1 + x^2) + C"),
        (r"\sum_{i=0}^{t} \beta^i", r"\frac{1 - \beta^t}{1 - \beta}", r"\beta^{t+1}"),
    ],
)
def test_a_repair_of_several_marks_keeps_the_notation(steps, left, right, repair):
    (found,) = [one for one in steps(rf"So \[ w = {left} = {right} \]") if one.wrong]
    assert repair in found.step.repair_latex


def test_a_function_is_compared_with_its_argument(outcomes):
    assert outcomes(r"For $x > 0$, \[ \tanh x < x \]") == ["holds"]
    assert outcomes(r"\[ \tanh x < x \]") == ["inequality"]


def test_a_whole_number_is_corrected_before_a_coefficient(steps):
    assert steps(r"\[ 3x + 5 = 20 \] \[ \Rightarrow 3x = 25 \]")[-1].step.repair_latex == "15"


@pytest.mark.parametrize(("body", "outcome"), [("y", "new-equation"), ("x + 1", "wrong")])
def test_a_letter_under_a_limit_may_be_a_function_of_its_variable(outcomes, body, outcome):
    text = (
        rf"\[ \lim_{{x \to \infty}} {body} = 1 \]" * (body == "y") + rf" So \[ \lim_{{x \to 2}} {body} = 2 \]"
    )
    assert outcomes(text)[-1] == outcome


def test_rows_in_the_argument_of_a_missing_macro_do_not_end_the_line(outcomes):
    product = r"So \begin{align*} w &= \mat{3&2\\1&1}\mat{\frac{2}{2}\\2} \\ &= \mat{%s\\3} \end{align*}"
    assert outcomes(product % 7)[1:] == ["holds"]
    assert outcomes(product % 8)[1:] == ["wrong"]
    assert len(outcomes(r"So \[ w = \column{a\\b} + \column{1\\2} = \column{a+1\\b+2} \]")) == 2


def test_the_last_of_several_solutions_is_not_the_only_one(outcomes):
    first = r"So \[ x = 4 + \sqrt 6 \quad\text{and}\quad y = 1, \] or "
    rest = r"\[ x = 4 - \sqrt 6 \quad\text{and}\quad y = 2. \] "
    rest += r"Since $a = x^2$, we have \[ a = (4 + \sqrt 6)^2 \]"
    assert outcomes(first + rest)[-1] != "wrong"
    assert outcomes("So " + rest)[-1] == "wrong"


def test_the_scale_of_a_map_is_no_conversion(outcomes):
    text = r"Take the %s. This means \[ \frac12 \text{ inch} = 20 \text{ miles} \]"
    assert outcomes(text % "map") == ["disowned"]
    assert outcomes(text % "road") == ["wrong"]


def test_two_distances_may_be_set_equal(outcomes):
    assert "wrong" not in outcomes(r"We have \[ r^2 = (h - 2)^2 + (k - 0)^2 = (h - 4)^2 + (k - 0)^2 \]")


def test_multiples_of_matrices_are_worked_out(outcomes):
    a, b = (rf"\frac17 \begin{{pmatrix}} {rows} \end{{pmatrix}}" for rows in (r"8 \\ 5", r"9 \\ 10"))
    assert outcomes(rf"So \[ w = {a} - {a} = {b} \]")[-1] == "wrong"


def test_a_portuguese_modulus_needs_a_number_to_mean_residues(outcomes):
    text = r"Tomamos o módulo %s. Assim, temos que \[ w = 1 + 5 - 2 = 11 \]"
    assert outcomes(text % "do peso")[-1] == "wrong"
    assert outcomes(text % "7")[-1] == "disowned"
