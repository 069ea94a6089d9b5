"""Equations as premises: a term is zero if it lies in the ideal that they and the kernels' relations make."""

from flint import fmpq_mpoly, fmpz_mpoly, fmpz_mpoly_ctx, fmpz_mpoly_vec
from sympy import Basic, Derivative, Indexed, Limit, Subs, Symbol, Tuple
from sympy.concrete.expr_with_limits import ExprWithLimits

from stepcheck.claim import Claim
from stepcheck.methods.exact.algebra import factors
from stepcheck.methods.exact.terms import Kernel, Term, Unsupported

# FLINT cannot be interrupted, so what it is given is kept small.
MAX_DEGREE = 14
MAX_LENGTH = 300
MAX_UNKNOWNS = 40
BASIS_LIMITS = (48, MAX_LENGTH, 256)  # polynomials, monomials in each, and bits in each coefficient


def by_premises(gap: Term) -> bool:
    field = gap.field
    equations = [_essential(equation) for equation in field.equations if not equation.is_zero]
    kernels, count = set(gap.top.kernels), -1
    while count < len(kernels):
        count = len(kernels)
        linked = [equation for equation in equations if kernels.intersection(equation.kernels)]
        kernels.update(*(term.kernels for term in [*linked, *(k.rule for k in kernels if k.degree)]))
    if not linked or len(kernels) > MAX_UNKNOWNS:
        return False
    ordered = sorted(kernels, key=lambda kernel: -kernel.index)
    given = [equation.num for equation in linked]
    given += [k.generator**k.degree * k.rule.den - k.rule.num for k in ordered if k.degree]
    if any(len(p) > MAX_LENGTH or p.total_degree() > MAX_DEGREE for p in [gap.num, *given]):
        return False
    ring = fmpz_mpoly_ctx.get(("k", len(ordered) + 1), "degrevlex")
    target, *ideal = (_compact(polynomial, ordered, ring) for polynomial in [gap.num, *given])
    if _is_member(target, ideal, ring):
        return True
    # One more unknown stands for the reciprocal of what is known not to vanish.
    known = [k.term for k in ordered if k.nonzero and not k.degree]
    known += [term for term in field.nonzeros if len(term.num) > 1 and kernels.issuperset(term.kernels)][:2]
    unit = field.product(known).top
    if not known or unit.num.total_degree() > MAX_DEGREE or not kernels.issuperset(unit.kernels):
        return False
    return _is_member(target, [*ideal, _compact(unit.num, ordered, ring) * ring.gens()[-1] - 1], ring)


def _essential(equation: Term) -> Term:
    """Each factor once, without those that cannot be zero."""
    field = equation.field
    return field.product(part for part, _ in factors(equation.top)[1] if not field.nonzero(part)).top


def _compact(polynomial: fmpq_mpoly, kernels: list[Kernel], ring: fmpz_mpoly_ctx) -> fmpz_mpoly:
    """A multiple with whole coefficients, in a ring of just these kernels and one spare unknown."""
    scale = 1
    for coefficient in polynomial.coeffs():
        scale *= (coefficient * scale).q
    return ring.from_dict(
        {(*(powers[k.index] for k in kernels), 0): (c * scale).p for powers, c in polynomial.terms()}
    )


def _is_member(target: fmpz_mpoly, ideal: list[fmpz_mpoly], ring: fmpz_mpoly_ctx) -> bool:
    """Premises that contradict each other prove nothing. An unfinished basis still lies in the ideal."""
    basis, _ = fmpz_mpoly_vec([p for p in ideal if p], ring).buchberger_naive(limits=BASIS_LIMITS)
    if not len(basis) or any(polynomial.is_constant() for polynomial in basis):
        return False
    return bool(target.reduction_primitive_part(basis).is_zero())


def refuse_hidden_dependence(claim: Claim) -> None:
    """Under y = x², the y in a derivative or an integral by x is no constant, as the reader would take it."""
    domain = claim.domain
    laws = [Tuple(Symbol(name), *sort.law.parameters) for name, sort in domain.sorts.items() if sort.law]
    ties = Tuple(*domain.equations, *laws)
    tied = {symbol.name for symbol in ties.atoms(Symbol) if ties.has_free(symbol)}
    running = {symbol.name for entry in ties.atoms(Indexed) for symbol in Tuple(*entry.indices).free_symbols}
    for node in Tuple(claim.lhs, claim.rhs, *domain.equations).atoms(Derivative, ExprWithLimits, Limit, Subs):
        moving = _names(Tuple(*_variables(node)))
        if (moving & tied) - running and (_names(node.args[0]) - moving) & tied:
            raise Unsupported(f"{node}, whose variable a premise ties to other symbols")


def _variables(node: Basic) -> list[Basic]:
    if isinstance(node, Derivative):
        return [variable for variable, _ in node.variable_count]
    return [node.args[1]] if isinstance(node, Limit) else list(node.variables)


def _names(tree: Basic) -> set[str]:
    return {symbol.name for symbol in tree.atoms(Symbol)}
