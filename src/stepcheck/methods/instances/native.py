"""Puts objects of sympy.stats and sympy.physics.quantum, and implied sorts, in the engine's terms."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import sympy
from sympy import Basic, Dummy, Eq, I, Indexed, Integral, Lambda, MatrixSymbol, Mul, S, Sum, Symbol, Tuple
from sympy.core.function import AppliedUndef

from stepcheck import notation as n
from stepcheck import trees
from stepcheck.conventions import ARBITRARY_FUNCTIONS, COORDINATES, FIELDS_OF_PATH_INTEGRALS
from stepcheck.domain import Domain, Kind
from stepcheck.methods.instances.instance import Instance
from stepcheck.numeric.value import Unsupported
from stepcheck.sorts import Form, ShapeError, Sort, Trait
from stepcheck.trees import related

IN_SPACE = (n.Gradient, n.Divergence, n.Curl, n.Laplacian, n.Along)

# By the names of SymPy's classes, which are slow to import.
OPERATIONS: dict[str, Any] = {
    "Expectation": n.Mean,
    "ExpectationMatrix": n.Mean,
    "Variance": n.Var,
    "VarianceMatrix": n.Var,
    "Covariance": n.Cov,
    "CrossCovarianceMatrix": n.Cov,
    "Probability": n.Prob,
    "Moment": lambda x, order, centre=S.Zero, *given: n.Mean((x - centre) ** order, *given),
    "CentralMoment": lambda x, order, *given: n.Mean((x - n.Mean(x, *given)) ** order, *given),
    "Commutator": n.Commutator,
    "AntiCommutator": n.Anticommutator,
    "Dagger": n.Adjoint,
    "adjoint": n.Adjoint,
    "transpose": n.Transposed,
    "InnerProduct": lambda bra, ket: Mul(bra, ket, evaluate=False),
    "OuterProduct": lambda ket, bra: Mul(ket, bra, evaluate=False),
    "TensorProduct": lambda first, *rest: (
        n.Kron(first, OPERATIONS["TensorProduct"](*rest)) if rest else first
    ),
    "IdentityOperator": lambda *_: n.Eye(),
}
LAWS: dict[str, Any] = {
    "Normal": lambda mean, deviation: n.Law("Normal", mean, deviation**2),
    "MultivariateNormal": lambda mean, covariance: n.Law("Normal", mean, covariance),
    "Uniform": lambda low, high: n.Law("Uniform", low, high),
    "Exponential": lambda rate: n.Law("Exponential", rate),
    "Gamma": lambda shape, scale: n.Law("Gamma", shape, 1 / scale),
    "Beta": lambda a, b: n.Law("Beta", a, b),
    "Poisson": lambda rate: n.Law("Poisson", rate),
}
PAULI = {"SigmaX": ((0, 1), (1, 0)), "SigmaY": ((0, -I), (I, 0)), "SigmaZ": ((1, 0), (0, -1))}
OPERATORS = {"Operator": (), "HermitianOperator": (Trait.HERMITIAN,), "UnitaryOperator": (Trait.UNITARY,)}
WITH_COMMUTATORS = {"XOp", "PxOp", "JxOp", "JyOp", "JzOp", "BosonOp", "FermionOp"}


def in_native_terms(case: Instance) -> Instance:
    translator = _Translator(case.claim.domain)
    case = case.throughout(translator.translated)
    translator.add_commutators()
    case = case.assuming(translator.implied)
    for step in (_with_implied_sorts, _with_totals, _with_fields):
        case = step(case)
    return case


class _Translator:
    def __init__(self, domain: Domain) -> None:
        self.sorts, self.implied = domain.sorts, Domain()
        self.variables: dict[str, Basic] = {}
        self.operators: set[Basic] = set()

    def translated(self, tree: Basic) -> Basic:
        return trees.rewrite(tree, self._rule)

    def _declare(self, name: str, sort: Sort) -> Symbol:
        self.implied &= Domain(sorts={name: sort})
        return Symbol(name, commutative=False) if sort.is_array else Symbol(name)

    def _rule(self, node: Basic) -> Basic | None:
        kind, library = type(node).__name__, n.library_of(node)
        if isinstance(node, Indexed):
            if hasattr(node.base, "pspace"):
                return n.Entry(self.translated(node.base), node.indices[0] + 1)
            label = node.base.label
            if self.sorts.get(str(label), Sort()).is_array:
                return n.Entry(Symbol(str(label), commutative=False), *node.indices)
            return node
        if isinstance(node, AppliedUndef):
            is_density = self.sorts.get(node.name, Sort()).form is Form.DENSITY
            return n.density(node.name, node.args) if is_density else None
        if library not in ("sympy.stats", "sympy.physics") and kind not in ("adjoint", "transpose"):
            return None
        if kind in OPERATIONS:
            return OPERATIONS[kind](*map(self.translated, node.args))
        if kind in ("RandomSymbol", "JointRandomSymbol"):
            return self._variable(node.symbol, node.pspace)
        return self._quantum(node, kind)

    def _variable(self, symbol: Basic, space: Any) -> Symbol:
        """SymPy's random variables are independent of one another."""
        name, distribution = str(symbol), getattr(space, "distribution", None)
        if self.variables.setdefault(name, space) != space:
            raise Unsupported(f"two random variables named {name}")
        if distribution is None:
            return self._declare(name, Sort.of(Trait.RANDOM))
        family = type(distribution).__name__.removesuffix("Distribution")
        parameters = [self.translated(arg) for arg in distribution.args]
        if family in LAWS:
            law = LAWS[family](*parameters)
        elif family in ("Bernoulli", "Binomial") and parameters[-2:] == [1, 0]:
            law = n.Law(family, *parameters[:-2])
        else:
            law = self.translated(_from_density(distribution, family))
        if family == "Normal" and n.is_scalar(distribution.std) and distribution.std.free_symbols:
            self.implied &= Domain(conditions=(related(distribution.std, ">", 0),))
        roots = (
            v
            for v, space in self.variables.items()
            if not space.distribution.has(sympy.stats.rv.RandomSymbol)
        )
        self.implied &= Domain(independent=(frozenset(roots),))
        return self._declare(name, Sort.of(*[Form.VECTOR] * (family == "MultivariateNormal"), law=law))

    def _quantum(self, node: Basic, kind: str) -> Basic:
        name = n.quantum_name(node) or kind
        if kind == "HBar":
            hbar = Symbol("hbar")
            self.implied &= Domain({hbar: Kind.REAL}, (related(hbar, ">", 0),))
            return hbar
        if kind == "Tr" and not node.args[1]:
            return n.Tr(self.translated(node.args[0]))
        if kind in PAULI and not node.use_name:
            return n.Blocks(*PAULI[kind])
        if kind in ("Ket", "Bra"):
            ket = self._declare(name, Sort.of(Form.VECTOR, Trait.COMPLEX))
            return ket if kind == "Ket" else n.Adjoint(ket)
        if kind in OPERATORS:
            return self._declare(name, Sort.of(Form.OPERATOR, *OPERATORS[kind]))
        if kind not in WITH_COMMUTATORS:
            raise Unsupported(f"SymPy's {kind}")
        ladder = kind in ("BosonOp", "FermionOp")
        self.operators |= {type(node)(node.name, flag) for flag in (True, False)} if ladder else {node}
        operator = self._declare(name, Sort.of(Form.OPERATOR, *[Trait.HERMITIAN] * (not ladder)))
        return n.Adjoint(operator) if ladder and not node.is_annihilation else operator

    def add_commutators(self) -> None:
        """Those that SymPy knows its operators to have."""
        if not self.operators:
            return
        from sympy.physics import quantum

        done: set[tuple[Basic, Basic]] = set()
        while pairs := sorted(set(combinations(sorted(self.operators, key=str), 2)) - done, key=str):
            done.update(pairs)
            for pair in pairs:
                odd = all(type(operator).__name__ == "FermionOp" for operator in pair)
                bracket = (quantum.AntiCommutator if odd else quantum.Commutator)(*pair)
                if (value := bracket.doit()) != sympy.expand(
                    pair[0] * pair[1] + (-1) ** (not odd) * pair[1] * pair[0]
                ):
                    self.implied &= Domain(
                        equations=(Eq(*map(self.translated, (bracket, value)), evaluate=False),)
                    )
        squares = (
            self.translated(o) ** 2
            for o in sorted(self.operators, key=str)
            if type(o).__name__ == "FermionOp"
        )
        self.implied &= Domain(equations=tuple(Eq(square, 0, evaluate=False) for square in squares))


def _from_density(distribution: Any, family: str) -> n.Law:
    x, support = Dummy("x", real=True), distribution.set
    if isinstance(support, sympy.Interval):
        return n.Law("Continuous", Lambda(x, distribution.pdf(x)), support.start, support.end)
    if support in (S.Naturals, S.Naturals0):
        return n.Law("Discrete", Lambda(x, distribution.pdf(x)), support.inf, S.Infinity)
    masses = getattr(distribution, "dict", None)
    if not isinstance(masses, dict) or not all(S(value).is_Integer for value in masses):
        raise Unsupported(f"SymPy's {family} law")
    cases = ((mass, Eq(x, value)) for value, mass in masses.items())
    return n.Law("Discrete", Lambda(x, sympy.Piecewise(*cases, (0, True))), min(masses), max(masses))


def _with_implied_sorts(case: Instance) -> Instance:
    """A MatrixSymbol has its shape, a symbol that does not commute is an operator, and I is the identity."""
    domain = case.claim.domain
    everything = Tuple(case.everything, *(sort.law for sort in domain.sorts.values() if sort.law))
    sorts = {}
    for symbol in case.sides.atoms(Symbol):
        if domain.sorts.get(symbol.name, Sort()).form is Form.DENSITY:
            raise ShapeError(f"{symbol} is a density, and needs its variable")
    for node in everything.atoms(MatrixSymbol):
        column = node.shape[1] == 1 and domain.sorts.get(node.name, Sort()).form is not Form.MATRIX
        size = Tuple(*node.shape).args
        sorts[node.name] = Sort.of(Form.VECTOR, size=size[:1]) if column else Sort.of(Form.MATRIX, size=size)
    for name, sort in domain.sorts.items():
        if sort.law and sort.law.family == "Normal":
            mean, spread = sort.law.parameters
            if isinstance(spread, (Symbol, MatrixSymbol)) and not spread.is_commutative:
                domain &= Domain(sorts={spread.name: Sort.of(Trait.POSITIVE_DEFINITE)})
            if not (mean.is_commutative and spread.is_commutative):
                domain &= Domain(sorts={name: Sort.of(Form.VECTOR)})
    domain &= Domain(sorts=sorts)
    loose = {
        node.name: Sort.of(Form.OPERATOR)
        for node in everything.atoms(Symbol, AppliedUndef)
        if not node.is_commutative and not domain.sorts.get(node.name, Sort()).is_array
        if node.is_Symbol or node.func._kwargs.get("commutative") is False
    }
    unit = {s: n.Eye() for s in everything.atoms(Symbol) if s.name == "I" and s.name not in domain.sorts}
    if unit and (loose.keys() - {"I"} or any(sort.is_array for sort in domain.sorts.values())):
        loose.pop("I", None)
        case = case.on(domain).throughout(lambda side: trees.replace(side, unit))
        domain = case.claim.domain.without(set(unit))
    domain &= Domain(sorts=loose)
    kinds = {s: kind for s, kind in domain.kinds.items() if not domain.sorts.get(s.name, Sort()).is_array}
    entries = {
        s.name: Sort.of(Trait.COMPLEX) for s in domain.kinds.keys() - kinds if domain.kinds[s] is Kind.COMPLEX
    }
    return case.on(replace(domain, kinds=kinds) & Domain(sorts=entries))


def _with_totals(case: Instance) -> Instance:
    """An integral over a density's variable is a total, and what it is differentiated by is a parameter."""
    if not case.everything.has(n.Density):
        return case
    moving = {v for node in case.everything.atoms(sympy.Derivative) for v in node.variables}
    moving |= {
        node.args[1] for node in case.everything.atoms(n.Gradient, n.Partial, n.Hessian) if node.args[1:]
    }
    densities = case.everything.atoms(n.Density)
    variables = {variable for node in densities for variable in node.args[1]}
    if variables & moving:
        raise Unsupported("a derivative of an abstract density with respect to its own variable")

    def rule(node: Basic) -> Basic | None:
        if isinstance(node, n.Density):
            name, own, given, parameters = node.args
            held = [variable for variable in given if variable in moving]
            return n.density(name.name, own, [v for v in given if v not in held], [*parameters, *held])
        if isinstance(node, (Integral, Sum)) and variables.intersection(node.variables):
            if not all(
                limit[0] in variables and limit[1:] in ((), (-S.Infinity, S.Infinity))
                for limit in node.limits
            ):
                raise Unsupported(f"{node}: an abstract density is integrated only over all values")
            return n.Total(trees.rewrite(node.function, rule), *node.variables)
        return None

    case = case.throughout(lambda side: trees.rewrite(side, rule))
    densities = case.everything.atoms(n.Density)
    for name in sorted({node.args[0] for node in densities}, key=str):
        own = [node for node in densities if node.args[0] == name]
        if len({bool(node.args[3]) for node in own}) > 1:
            case = replace(case, caveat=f"it is not said which factors of {name} depend on its parameters")
        elif len(own) > 1 and all(len(node.args[1]) + len(node.args[2]) == 1 for node in own):
            case = replace(case, caveat=f"it is not said whether {own[0]} and {own[1]} are one function")
    if any(variables & node.args[0].free_symbols for node in case.everything.atoms(n.Pdf)):
        raise Unsupported("an abstract density and a named one of the same variable")
    return case


def _with_fields(case: Instance) -> Instance:
    """Declares the names under a gradient or a curl to be fields, unless one there already is."""
    domain = case.claim.domain
    operands = [node.args[0] for node in case.everything.atoms(*IN_SPACE) if is_in_space(node)]
    declared = {name for name, sort in domain.sorts.items() if Trait.FIELD in sort.traits}
    fields: set[str] = set()
    for operand in sorted(operands, key=lambda operand: (len(operand.free_symbols), str(operand))):
        names = {symbol.name for symbol in operand.free_symbols}
        if not names & {*declared, *fields, *COORDINATES}:
            fields |= names
        elif not declared and not names & set(COORDINATES):
            fields |= {name for name in names if domain.sorts.get(name, Sort()).is_array}
    numbers = {s.name for s in Tuple(*operands).free_symbols & domain.kinds.keys()} - {
        *declared,
        *fields,
        *COORDINATES,
    }
    # Beside a field, a letter that names functions is one too, unless `where` bounds it as a number.
    fields |= numbers & (ARBITRARY_FUNCTIONS | FIELDS_OF_PATH_INTEGRALS) - {
        s.name for s in domain.constrained
    }
    if constants := sorted(numbers - fields):
        case = case.noting(f"for constant {', '.join(constants)}")
    return case.on(domain & Domain(sorts={name: Sort.of(Trait.FIELD) for name in sorted(fields)}))


def is_in_space(node: Basic) -> bool:
    return isinstance(node, n.Along) or len(node.args) == 1
