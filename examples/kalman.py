"""The measurement update of the Kalman filter (R. E. Kalman, J. Basic Eng. 82 (1960) 35), at any size."""

from sympy import log

from stepcheck import Derivation
from stepcheck.notation import Cov, Det, Eye, Gradient, Mean, Tr, Var
from stepcheck.notation import Transposed as T

paper = Derivation("The Kalman filter's update")
P, R, H, G = paper.symbols("P R H G", where="P, R positive definite; H, G matrix")
m, x, v = paper.symbols("m x v", where="m, x, v vector")
I = Eye()

S = paper.define("S", H * P * T(H) + R, label="1", text="the covariance of the innovation")
K = paper.define("K", P * T(H) * S**-1, label="2", text="the gain")


def error_covariance(gain):
    """Joseph's form, which holds for any gain."""
    return (I - gain * H) * P * T(I - gain * H) + gain * R * T(gain)


paper.section("The error of a linear estimate")
model = "x ~ Normal(m, P); v ~ Normal(0, R); x, v independent"
with paper.assume("3", "the state and the noise are normal and independent", where=model, name="the model"):
    innovation = H * x + v - H * m
    paper.claim("4", Var(innovation), S)
    paper.claim("5", Mean(x - m - G * innovation), 0, by="any gain is unbiased")
    paper.claim("6", Var(x - m - G * innovation), error_covariance(G))
    paper.claim("7", Cov(x - m - K * innovation, innovation), 0, by="the error is orthogonal to the data")

paper.section("The best gain")
paper.claim("8", Gradient(Tr(error_covariance(G)), G), 2 * (G * S - P * T(H)))
with paper.given(where="G*(H*P*H^T + R) = P*H^T"):
    paper.claim("9", G, K, by="where the gradient vanishes")

with paper.chain("10", error_covariance(K)) as line:
    line.equals(P - K * S * T(K))
    line.equals((I - K * H) * P)
    line.equals((P**-1 + T(H) * R**-1 * H) ** -1, by="Woodbury's identity")

paper.claim("11", K, line.current * T(H) * R**-1)
paper.claim(
    "12", log(Det(P)) - log(Det(line.current)), log(Det(S)) - log(Det(R)), by="the information gained"
)
