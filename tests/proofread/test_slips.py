"""Each text is right with the first word of its «pair», and has one mistake with the second."""

import re

import pytest

MOVES = [
    r"\[ q = \sqrt{a^2 t^4 + b t^2} = \sqrt{«(a t^2 + b/(2a))^2 - b^2/(4a^2)¦(a^2 t^2 + b/2)^2 - b^2»} \]",
    r"\[ g = \log(s^k (1 - s)^m) = k \log s + m \log«(1 - s)¦ s» \]",
    r"\[ \begin{vmatrix} a_1 & a_2 \\ b_1 & b_2 \end{vmatrix} = a_1 «b_2¦a_2» - a_2 b_1 = D \]",
    r"\[ \begin{vmatrix} 3 & 1 \\ 2 & 5 \end{vmatrix} = «13¦17» \]",
    r"\[ \mathrm{Var}(U - V) = \mathrm{Var}(U) «+¦-» \mathrm{Var}(V) «-¦+» 2\mathrm{Cov}(U, V) \]",
    r"\[ \sum_n r_{nk} / w_k + \mu = 0 \] so \[ \sum_n r_{nk} = «-¦»\mu w_k \]",
    r"\[ \ddot x + 2 g \dot x + x = 0 \] Trying $x = e^{st}$ gives \[ s^2 «+¦-» 2 g s + 1 = 0 \]",
    r"\[ y'' - 5y' + 4y = 0 \] Trying $y = e^{rx}$ gives \[ r^2 «-¦+» 5r + 4 = 0 \]",
    r"\[ x^2 - 7x + 10 = 0 \] The roots are $x_1 = 2$ and $x_2 = «5¦4»$.",
    r"With $u = t$ and $dv = e^t dt$, \[ \int t e^t dt = t e^t «-¦+» \int e^t dt \]",
    r"\[ \sum_{i=1}^n (v_i - c - d u_i) = 0 \] Dividing by $n$, \[ c = \bar v «-¦+» d \bar u \]",
    r"\begin{align} y - c &= (a + b) x \\ x &= \frac{y - c}{a + «b¦c»} \end{align}",
    r"\[ \frac{k^2}{h} \int_0^t dt = w + g \] so \[ \frac{k^«2¦3»}{h} t = w + g \]",
    r"Approximately, \[ c = 1 - \frac12 + \frac1{24} = \frac{24 - 12 + 1}{24} = \frac{«13¦23»}{24} \]",
    r"\[ \lim_{z \to 2} \frac{z^2 - 4}{z - 2} = \dots = «4¦2» \]",
    r"\[ t = \fl(y) = y (1 + h) \] \[ u = 1 - t = (1 - y) (1 «-¦+» \frac{h y}{1 - y}) \]",
    r"Let $a_n = a_1 + (n - 1) d$. Then \[ a_{n+2} - a_n = «2¦3» d \]",
    r"Let $T(t) = \frac12 m \dot r^2$. Then \[ \frac{d}{dt} T(t) = «¦2» m \dot r \ddot r \]",
    r"\[ c = \Re e[e^{i t} + e^{2 i t}] = \cos t «+¦-» \cos 2t \]",
    r"\[ T = \frac12 m \dot x^2 \] so \[ \dot T = m «\dot x¦x» \ddot x \]",
    r"\[ \frac{d}{dx} (f(x) g(x)) = f'(x) g(x) + f(x) «g'¦g»(x) \]",
    r"\[ e^{i t} - e^{-i t} = 2«i¦» \sin t \]",
    r"\[ p(a, b | c) = p(a | b, c) p(«b | c¦c | b») \]",
    r"\[ a^2 + b^2 = c^2 \] Hence \[ b = \sqrt{c^2 - «a¦b»^2} \]",
    r"\[ \int_0^T f(t) dt = \frac{T}{«4¦2»} \int_0^{4} f(\frac{T s}{4}) ds \]",
    r"\begin{align} u(b) - u(a) &= \int_a^b f(t) dt \\ u(«b¦a») &= u(a) + \int_a^b f(t) dt \end{align}",
    r"\[ (\frac{v}{a})^2 = k r \] With $r = 1/a^3$, this becomes \[ (\frac{v}{a})«^2¦» = \frac{k}{a^3} \]",
    r"\[ \begin{aligned}[] u &= t^{n-1} & u' &= (n-1) t^{n-«2¦1»} \end{aligned} \]",
    r"\[ y = 1 + \frac{g}{g + 1} = \frac{2 + 1/g}{1 + 1/g} = \frac{«2g + 1¦3g»}{«g + 1¦g + 2»} = z \]",
    r"\[ y = \frac{f(x) (a + b)^2}{a b} = f(x) («\frac ab + 2 + \frac ba¦\frac a{2b} + \frac{3b}a») \]",
    r"When expanding, as in this example, \begin{align} z &= c (x p + q) \\ z &= c x p «+¦-» c q \end{align}",
    r"To not have a fraction, \[ w = \frac{a/x + b}{x} = \frac{a «+¦-» b x}{x^2} \]",
]


@pytest.mark.parametrize("text", MOVES)
def test_a_move_is_checked_and_its_slip_is_found(outcomes, text):
    right, wrong = (outcomes(re.sub("«(.*?)¦(.*?)»", word, text)) for word in (r"\1", r"\2"))
    assert {"holds", "conditional"} & {*right} and "wrong" not in right
    assert wrong.count("wrong") == 1


@pytest.mark.parametrize(
    "text",
    [
        r"\[ G = p_1 (p_1 + p_2 + p_3) + (p_2 + p_3)(p_1 + p_2 + p_3) = p_1 + p_2 + p_3 \]",
        r"\[ D = p b (a - (p a + q c)) = p q b (a - c) \]",
        r"\[ b' = (1 - e b^2) b \le (1 + e b^2) b \]",
        r"\[ y = 3 x^2 + 2 x + 1 = 5 x^2 - 4 x + 1 \]",
        r"\begin{align} (s - 2)(s - 5) &= 0 \\ s &= 2,5 \end{align}",
        r"We take $m(n) = m$. Then \[ p_1 = \frac{l}{m(n+1)} p(n) = \frac{l}{m} p(n) \]",
        r"\[ I = \frac{1}{2} \arctan(\frac{x}{2}) + C_2 = \frac12 \arctan(\frac x2) + C_1 \]",
        r"The ratio is $r = 10^{\si{\dB}/20} = 10^{3/20}$.",
        r"Let $Z = \sum_i e^{-b E_i}$. Then \[ E = \frac{1}{Z} \sum_{i} e^{-b E_i} E_i \]",
        r"\[ E = \frac{(6.626 \times 10^{-34} \text{ Js})^2}{2 \times 10^{-47}} = 2.195 \times 10^{-20} \]",
        r"The area is \[ [ABC] = \frac12 \cdot AB \cdot AC \cdot \sin(30^\circ) = 12 \]",
        r"Now \[ b - a = a(b+1)0(b+1)a - ab9ba = 110 \]",
        r"\begin{align} m w &= d \sin t \\ \intertext{At the first peak:} w &= d \sin t \end{align}",
        r"This implies \[ -\sum_{i=a}^{b} \exp(-c - 1) + 1 = 0 \]",
        r"If the target stays where it is, \[ u_k = B (r_k - r_k) \]",
        r"So \[ \begin{cases} -2 m x = 0 \\ -2 m y = 0 \end{cases} \]",
        r"\[ s(t) = \frac{\sin^2 d}{k^2} \] Thus \[ s = 4 \pi s(t) = \frac{4 \pi \sin^2 d}{k^2} \]",
        r"\[ c = a_1 * a_2 = a_1 a_2 - \langle a_1 * a_2 \rangle \]",
        r"So \[ s = \varepsilon^{ij0k} = -\varepsilon^{i0jk} = \varepsilon^{0ijk} \]",
        r"So \[ f = \frac1c (J_0 F^{0i} + J_j F^{ji}) = \frac1c (-J_0 F^{i0} - J_j F^{ij}) \]",
        r"So \[ f = \frac1c (a + J_j F_{ji}) = \frac1c (a - J_j F_{ij}) \]",
        r"So \[ 2m = 1 + m + m - 1 = 2 + 2(m - 1) = 1 + m = 2 + m - 1 \]",
        r"So \[ w = \frac{1}{N (\omega^i)^{N-1}} = \frac{\omega^i}{N} \]",
        r"So \[ \| \frac{1}{\sqrt{2 \pi}} \| = \sqrt{\int_{-\pi}^{\pi} \frac{1}{2\pi} dx} = 1 \]",
        r"So \[ d = -1 = (-1)^{4-1} = (-1)^{n-1} \]",
        r"Thus \[ \sum_{j=0}^{4} j + 3 = 25 \]",
        r"So $\frac{7}{7 + 2} = 78$\% of them.",
        r"\begin{align} 20 - 3a &= 5 b \\ 9 - a &= 4 a + b \end{align} Solving gives \[ a = 1.14 \]",
        r"\[ s = \frac{h}{2} - \frac{h^3}{24} + \dots \approx \frac{h}{2} \]",
        r"\[ (\gamma^1)^2 = (\gamma^2)^2 = (\gamma^3)^2 = c \]",
        r"With the step $u(x)$, let $f(x) = c [u(x) - u(x - T)]$. Then \[ f(x)^2 = c^2 [u(x) - u(x - T)] \]",
        r"So \[ g = f_Y(y) = \lim_{h \to 0} f^h_Y(y) \]",
        r"\[ y' + 2y = e^x \] Multiplying, \[ (e^{2x} y)' = e^{3x} \]",
    ],
)
def test_what_an_author_takes_for_granted_is_no_slip(outcomes, text):
    assert "wrong" not in outcomes(text)


def test_a_prime_is_not_by_the_function_under_it(outcomes):
    assert "holds" not in outcomes(r"\[ (e^{2x} y)' = e^{2x} \]")


def test_arithmetic_is_checked_in_any_language(outcomes):
    words = "Het product van de elementen op de hoofddiagonaal geeft ons dus meteen deze determinant:"
    assert outcomes(words + r"\[ 5 \cdot (-1) \cdot 2 \cdot (-3) = -30 \]") == ["wrong"]


def test_a_table_in_an_english_text_is_not_foreign(outcomes):
    prose = "We add the numbers, and so we find that the total is as shown in the table below.\n\n" * 4
    table = "| Quantity | Measured value | Expected value | Relative error | Remarks | $\\frac{8}{2} = 2$ |"
    assert outcomes(prose + table, "markdown") == ["wrong"]
