"""Tells derivation files from other Python by their syntax trees, without running them or loading SymPy."""

import ast
import builtins
import functools
import os
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

RECORDING = frozenset(
    {"claim", "chain", "simulate", "define", "definition", "assume", "ansatz", "skip", "note"}
)
# A file that matches neither, and has no neighbour that matches the second, is not even parsed.
MAY_RECORD = re.compile(rb"stepcheck|\.(?:claim|chain|simulate) *\(")
MAY_MAKE = re.compile(rb"\A(?=.*stepcheck)(?=.*Derivation)", re.DOTALL)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass
class Outline:
    """What a module has to do with derivations. Names are dotted, as in "stepcheck.Derivation"."""

    makers: set[str] = field(default_factory=set)  # calling one makes a derivation, or adds steps to one
    holders: set[str] = field(default_factory=set)  # these may stand for a derivation
    imports: set[Path] = field(default_factory=set)  # the neighbours that it reads
    relative: bool = False  # it has a relative import, so it runs only as a part of its package
    on_import: bool = False  # importing it records something
    as_script: bool = False  # so does its `if __name__ == "__main__"` block
    broken: bool = False  # it has a syntax error, and looks like a derivation

    @property
    def records(self) -> bool:
        return self.on_import or self.as_script or self.broken


STEPCHECK = Outline(makers={"Derivation"})


class Finder:
    """Remembers what it has read, so make a new one when files may have changed."""

    def __init__(self) -> None:
        self._outlines: dict[Path, Outline] = {}
        self._names_maker = functools.cache(_names_maker)
        self._roots = functools.cache(_roots)
        self._entries = functools.cache(_entries)

    def makes_derivation(self, file: Path) -> bool:
        """Whether running the file would make a derivation, or add steps to one."""
        file = file.resolve()
        likely = self._has_maker(file.parent) or MAY_RECORD.search(_source(file))
        return bool(likely) and self.outline(file).records

    def loads_paper(self, file: Path) -> bool:
        """Whether the file may get a derivation from `stepcheck.load`."""
        return bool(re.search(rb"stepcheck\.load\(|from +stepcheck +import .*\bload\b", _source(file)))

    def is_package(self, folder: Path) -> bool:
        """Whether the folder is one derivation, spread over several modules."""
        first = folder.resolve() / "__init__.py"
        if not (os.path.isfile(first) and self._has_maker(first.parent)):
            return False
        outline = self.outline(first)
        return outline.records or bool(outline.holders)

    def package_of(self, file: Path) -> Path | None:
        """The outermost derivation package that holds the file, at any depth."""
        return next((f for f in reversed(file.resolve().parents) if self._holds(f, file)), None)

    def is_part(self, file: Path) -> bool:
        """Whether the file is a module of a derivation package that can add steps to it."""
        file = file.resolve()
        if not (package := self.package_of(file)):
            return False
        reached, waiting = {file}, [file]
        while waiting:
            if (outline := self.outline(module := waiting.pop())).records or outline.holders:
                return True
            if module == package / "__init__.py":
                return True
            waiting += outline.imports - reached
            reached |= outline.imports
        return False

    def outline(self, file: Path) -> Outline:
        if file not in self._outlines:
            self._outlines[file] = outline = Outline()  # first, since imports may run in a circle
            source = _source(file)
            try:
                with warnings.catch_warnings(action="ignore"):
                    tree = ast.parse(source)
            except (SyntaxError, ValueError, RecursionError):
                outline.broken = bool(re.search(rb"Derivation\(|\.(?:claim|chain)\(", source)) and bool(
                    re.search(rb"(?:from|import) .*stepcheck|from +\.", source)
                )
            else:
                self._follow_imports(tree, file, outline)
                _follow_names(tree, outline)
        return self._outlines[file]

    def _holds(self, folder: Path, file: Path) -> bool:
        inside = file.resolve().relative_to(folder).parts[:-1]
        return all(name.isidentifier() for name in inside) and self.is_package(folder)

    def _has_maker(self, folder: Path) -> bool:
        """Whether a file of the folder, or of a package around it, names `Derivation`."""
        return any(map(self._names_maker, self._roots(folder)))

    def _neighbour(self, file: Path, module: str, level: int) -> Path | None:
        """The user's own file that an import in `file` names."""
        top = module.partition(".")[0]
        for root in list(file.parents)[level - 1 : level] if level else self._roots(file.parent):
            if not module or top in self._entries(root):
                place = root.joinpath(*module.split("."))
                files = [place / "__init__.py", *[Path(f"{place}.py")] * bool(module)]
                if found := next(filter(os.path.isfile, files), None):
                    return found
        return None

    def _follow_imports(self, tree: ast.Module, file: Path, outline: Outline) -> None:
        def adopt(module: str, level: int, name: str, alias: str) -> None:
            """Takes in `name` of the module as `alias`. An empty name is the module itself."""
            if not level and module.partition(".")[0] == "stepcheck":
                other = STEPCHECK
            elif found := self._neighbour(file, module, level):
                outline.imports.add(found)
                other = self.outline(found)
            else:
                return
            for theirs, ours in ((other.makers, outline.makers), (other.holders, outline.holders)):
                for dotted in list(theirs):
                    if not name:
                        ours.add(f"{alias}.{dotted}".lstrip("."))
                    elif dotted.partition(".")[0] == name:
                        ours.add(alias + dotted.removeprefix(name))

        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                for item in node.names:
                    top = "stepcheck" if item.name.startswith("stepcheck.") else item.name
                    adopt(item.name, 0, "", item.asname or top)
            elif isinstance(node, ast.ImportFrom):
                module = node.module or ""
                outline.relative |= bool(node.level)
                for item in node.names:
                    inner, alias = f"{module}.{item.name}".lstrip("."), item.asname or item.name
                    if item.name == "*":
                        adopt(module, node.level, "", "")
                    elif self._neighbour(file, inner, node.level):
                        adopt(inner, node.level, "", alias)
                    else:
                        adopt(module, node.level, item.name, alias)


def _source(file: Path) -> bytes:
    """A file that cannot be read cannot be run either, and is most likely somebody else's."""
    try:
        return file.read_bytes() if file.is_file() else b""
    except OSError:
        return b""


def _roots(folder: Path) -> list[Path]:
    """Where a file of the folder may look for a module: beside itself, and beside each package around it."""
    inner = folder != folder.parent and os.path.isfile(folder / "__init__.py")
    return [folder, *(_roots(folder.parent) if inner else [])]


def _names_maker(folder: Path) -> bool:
    return any(MAY_MAKE.match(_source(file)) for file in folder.glob("*.py"))


def _entries(folder: Path) -> set[str]:
    return {entry.name.removesuffix(".py") for entry in folder.glob("*")}


def _follow_names(tree: ast.Module, outline: Outline) -> None:
    """Spreads what is known through functions and assignments, until nothing more is learnt."""
    known = 0
    while known < len(outline.makers) + len(outline.holders):
        known = len(outline.makers) + len(outline.holders)
        for node in _executed(tree, guarded=True):
            if isinstance(node, DEFINITIONS):
                if _records_within(node, outline):
                    outline.makers.add(node.name)
            elif isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                names = {_dotted(part) for target in targets for part in ast.walk(target)} - {""}
                recording = isinstance(node.value, ast.Lambda) and _records_within(node.value, outline)
                if recording or _dotted(node.value) in outline.makers:
                    outline.makers |= names
                elif _dotted(node.value) in outline.holders or any(
                    isinstance(part, ast.Call) and _makes(part, outline) for part in ast.walk(node.value)
                ):
                    outline.holders |= names
    if known:
        outline.on_import = any(_records(node, outline) for node in _executed(tree, guarded=False))
        guards = (node for node in tree.body if _is_guard(node))
        outline.as_script = any(
            _records(node, outline) for g in guards for node in _executed(g, guarded=True)
        )


def _executed(tree: ast.AST, guarded: bool) -> Iterator[ast.AST]:
    """The nodes that run with the module. A function or a class is among them, but not its body."""
    waiting = list(ast.iter_child_nodes(tree))[::-1]
    while waiting:
        node = waiting.pop()
        if guarded or not _is_guard(node):
            yield node
            if not isinstance(node, (*DEFINITIONS, ast.Lambda)):
                waiting += list(ast.iter_child_nodes(node))[::-1]


def _is_guard(node: ast.AST) -> bool:
    match node:
        case ast.If(test=ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            return True
    return False


def _makes(call: ast.Call, outline: Outline) -> bool:
    """A method of a class that makes derivations counts as the class does."""
    name = _dotted(call.func)
    return name in outline.makers or name.rpartition(".")[0] in outline.makers


def _records(node: ast.AST, outline: Outline) -> bool:
    if isinstance(node, ast.ClassDef):
        return any(_dotted(base) in outline.makers for base in node.bases)
    if not isinstance(node, ast.Call):
        return False
    name = _dotted(node.func)
    owner, _, method = name.rpartition(".")
    arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
    handed_on = not hasattr(builtins, name) and any(_dotted(a) in outline.holders for a in arguments)
    return _makes(node, outline) or (owner in outline.holders and method in RECORDING) or handed_on


def _records_within(node: ast.AST, outline: Outline) -> bool:
    return any(_records(part, outline) for part in ast.walk(node))


def _dotted(node: ast.AST) -> str:
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(value, name) if owner := _dotted(value):
            return f"{owner}.{name}"
    return ""


def _bundled_papers() -> dict[str, Path]:
    """Each package in derivations/, which a wheel carries inside stepcheck and a checkout has at its top."""
    package = Path(__file__).parents[1]
    home = (
        package / "derivations" if (package / "derivations").is_dir() else package.parents[1] / "derivations"
    )
    return {
        file.parent.name.replace("_", "-"): file.parent
        for file in sorted(home.glob("*/__init__.py"), reverse=True)
    }


PAPERS = _bundled_papers()
