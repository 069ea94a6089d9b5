"""What an author may take for granted without a word."""

from enum import StrEnum


class Leeway(StrEnum):
    """The values are shown as conditions, after the names that they are about."""

    FORMAL = "formal"  # no condition: integrals and limits are taken as any linear functional
    VARYING = "all that stands under a derivative varies"
    STILL = "what does not show the variable of a derivative is constant"
    LAYOUT = "the other layout of derivatives"
    CANONICAL = "canonical"  # no condition: a premise has a commutator that is a number
    JOINT = "joint"  # no condition: densities, events, means and entropies all belong to one law
    INTERVALS = "intervals"  # no condition: events are sets of values of one variable
    COMPONENTS = "components"  # no condition: it is in index notation
    SELECTING = "selecting"  # no condition: max and argmax are more than unknown functions
    LOGARITHMIC = "logarithmic"  # no condition: argmax is taken of the logarithm
    SYMMETRIC = "symmetric"
    INDEPENDENT = "independent"
    ALIKE = "identically distributed"
    CONTINUOUS = "continuous"
    COUNT = "among 0, 1, 2, …"
    CONSTANT = "not random"
    MOMENTS = "moments"  # the condition says for what μ or σ stands
    SIGNALS = "the unit step"
    PARAMETERS = "of no effect on a density that leaves it out"
    EXHAUSTED = "without other values"


# These explain a step that holds with them. That it would hold after an edit shows nothing.
LENIENT = frozenset(
    {
        Leeway.STILL,
        Leeway.SIGNALS,
        Leeway.COMPONENTS,
        Leeway.INTERVALS,
        Leeway.SELECTING,
        Leeway.ALIKE,
        Leeway.CONSTANT,
        Leeway.MOMENTS,
        Leeway.PARAMETERS,
        Leeway.EXHAUSTED,
    }
)
