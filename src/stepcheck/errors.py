"""Errors that name a fault in the user's input. The command line prints them without a traceback."""


class InputError(ValueError):
    """An argument, a file or a claim that cannot be used."""


class DomainError(InputError):
    """A `where` text that is malformed, or that no point satisfies."""


class ConvergenceError(ArithmeticError):
    """A computation could not reach the accuracy that it promises, so it gives no number."""
