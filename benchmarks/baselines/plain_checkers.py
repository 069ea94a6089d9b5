"""What a user would do instead of stepcheck. Each checker answers True, False or None (no answer)."""

import random
import re

import sympy

RELATIONS = {"==": sympy.Eq, "!=": sympy.Ne, "<": sympy.Lt, "<=": sympy.Le, ">": sympy.Gt, ">=": sympy.Ge}
NAMESPACE = {name: getattr(sympy, name) for name in sympy.__all__}


def expression(source):
    """Reads a corpus expression. This runs eval, so it is for the corpus files alone."""
    names = set(re.findall(r"\b[A-Za-z_]\w*", source)) - NAMESPACE.keys() - {"True", "False"}
    return sympy.sympify(eval(source, NAMESPACE | {name: sympy.Symbol(name) for name in names}))


def relation(row):
    return RELATIONS[row["rel"]](expression(row["lhs"]), expression(row["rhs"]), evaluate=False)


def domain(where):
    """The declared kinds ({symbol: "integer" | "complex"}) and the conditions of a `where` text."""
    kinds, conditions = {}, []
    for clause in filter(None, map(str.strip, where.split(";"))):
        if declared := re.fullmatch(r"(.+)\s(integer|complex|real)", clause):
            kinds |= {sympy.Symbol(name.strip()): declared[2] for name in declared[1].split(",")}
            continue
        parts = re.split(r"(<=|>=|!=|<|>)", clause)
        for left, sign, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            conditions.append(RELATIONS[sign](expression(left), expression(right), evaluate=False))
    return kinds, conditions


def points(claim, where, count):
    """Random rational points of the domain, by rejection."""
    kinds, conditions = domain(where)
    symbols = sorted(claim.free_symbols.union(*(c.free_symbols for c in conditions)), key=str)
    rng = random.Random(0)

    def draw(symbol):
        bounds = [side for c in conditions if symbol in c.args for side in c.args if side.is_Rational]
        scale = rng.choice([1, 3, 10] + [2 * bound for bound in bounds if bound])
        real, imaginary = (sympy.Rational(rng.randint(-997, 997) * scale, 997) for _ in "ri")
        kind = kinds.get(symbol, "real")
        return {"integer": real.round(), "real": real, "complex": real + sympy.I * imaginary}[kind]

    found = []
    for _ in range(3000):
        point = {symbol: draw(symbol) for symbol in symbols}
        if all(c.func(c.lhs.subs(point), c.rhs.subs(point)) == sympy.true for c in conditions):
            found.append(point)
        if len(found) == (count if symbols else 1):
            break
    return found


def assume(claim, where):
    """The claim with as much of the domain as SymPy's assumptions can hold."""
    kinds, conditions = domain(where)
    signs = {sympy.Gt: "positive", sympy.Ge: "nonnegative", sympy.Lt: "negative", sympy.Le: "nonpositive"}
    replacements = {}
    for symbol in claim.free_symbols:
        facts = {kinds.get(symbol, "real"): True}
        for condition in conditions + [c.reversed for c in conditions]:
            if condition.lhs == symbol and condition.rhs.is_number and condition.func in signs:
                if condition.rhs == 0:
                    facts[signs[condition.func]] = True
                elif (condition.rhs > 0) == (condition.func in (sympy.Gt, sympy.Ge)):
                    facts["positive" if condition.rhs > 0 else "negative"] = True
        replacements[symbol] = sympy.Symbol(symbol.name, **facts)
    return claim.lhs.subs(replacements), claim.rhs.subs(replacements)


def with_sympy(claim, where):
    """doit, simplify, then equals."""
    lhs, rhs = assume(claim, where)
    difference = sympy.simplify((lhs - rhs).doit())
    if claim.func is sympy.Eq:
        return difference.equals(0)
    return {sympy.true: True, sympy.false: False}.get(claim.func(difference, 0))


def with_sampling(claim, where):
    """Both sides to 30 digits (mpmath, through evalf) at ten random points."""
    tried = points(claim, where, 10)
    for point in tried:
        lhs, rhs = (
            side.replace(lambda e: isinstance(e, sympy.Derivative), lambda e: e.doit(deep=False))
            .subs(point)
            .replace(lambda e: isinstance(e, sympy.Limit), lambda e: e.doit())
            .evalf(30)
            for side in claim.args
        )
        close = lhs == rhs or bool(abs(lhs - rhs) <= 1e-15 * (1 + abs(rhs)))
        if not (close if claim.func is sympy.Eq else claim.func(lhs, rhs) or (close and "=" in claim.rel_op)):
            return False
    return True if tried else None


def with_math_verify(claim, where):
    """Hugging Face's Math-Verify, which compares two expressions and takes no domain."""
    from math_verify import verify

    if claim.func is not sympy.Eq:
        return None
    return verify(*assume(claim, where), timeout_seconds=None)


CHECKERS = {"sympy": with_sympy, "sampling": with_sampling, "math-verify": with_math_verify}
