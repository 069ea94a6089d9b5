"""stepcheck re-does the steps of a derivation.

Names are loaded on first use, so that `stepcheck.models`, `--help` and the pytest plugin never load SymPy.
"""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stepcheck.api import assert_holds as assert_holds
    from stepcheck.api import check as check
    from stepcheck.derivation.derivation import Derivation as Derivation
    from stepcheck.derivation.label import place as place
    from stepcheck.derivation.load import load as load
    from stepcheck.derivation.misprint import misprint as misprint
    from stepcheck.errors import DomainError as DomainError
    from stepcheck.errors import InputError as InputError
    from stepcheck.notation import Estimate as Estimate
    from stepcheck.notation import computed as computed
    from stepcheck.notation import gaussian as gaussian
    from stepcheck.notation import named as named
    from stepcheck.verdict import Result as Result
    from stepcheck.verdict import Verdict as Verdict
    from stepcheck.workspace.batch import check_many as check_many
    from stepcheck.workspace.batch import check_text as check_text

_HOMES = {
    "assert_holds": "api",
    "check": "api",
    "check_many": "workspace.batch",
    "check_text": "workspace.batch",
    "Derivation": "derivation.derivation",
    "place": "derivation.label",
    "load": "derivation.load",
    "misprint": "derivation.misprint",
    "DomainError": "errors",
    "InputError": "errors",
    "Estimate": "notation",
    "computed": "notation",
    "gaussian": "notation",
    "named": "notation",
    "Result": "verdict",
    "Verdict": "verdict",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'stepcheck' has no attribute {name!r}")
    return getattr(import_module(f"stepcheck.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
