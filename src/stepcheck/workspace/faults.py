"""Any exception as one line for the user."""

from pathlib import Path

from stepcheck.errors import ConvergenceError, InputError


def explanation(error: Exception) -> str:
    if isinstance(error, (InputError, ConvergenceError)):
        return str(error)
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    import traceback

    last = traceback.extract_tb(error.__traceback__)[-1]
    place = "/".join(Path(last.filename).parts[-2:])
    return f"stepcheck failed with {type(error).__name__} at {place}:{last.lineno}: {str(error)[:300]}"
