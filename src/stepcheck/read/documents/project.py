r"""Follows `\input`, `\usepackage` and their kin to the other files of a document's project."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from stepcheck.errors import InputError
from stepcheck.read.documents.files import MAX_TEXT_BYTES, Files
from stepcheck.read.documents.mains import MAX_NEIGHBOURS
from stepcheck.read.latex.macros import Expander
from stepcheck.read.latex.tokens import Source, Stretch, Token, spelled
from stepcheck.read.latex.unread import Unread

MAX_FILES = 2_000  # read by one document, repeats included

_PACKAGES = {
    **dict.fromkeys((r"\usepackage", r"\RequirePackage", r"\RequirePackageWithOptions"), ".sty"),
    **dict.fromkeys((r"\documentclass", r"\LoadClass", r"\LoadClassWithOptions"), ".cls"),
}
_INPUTS = (r"\input", r"\include", r"\subfile", r"\subfileinclude", r"\InputIfFileExists")
_IMPORTS = tuple(
    rf"\{sub}{verb}" for sub in ("", "sub") for verb in ("import", "importlevel", "inputfrom", "includefrom")
)
_PREAMBLES = ("header", "preamble", "defs", "shortcuts", "symbols", "notation", "commands", "macros")
_TYPESETS = re.compile(r"(?m)^\\((chapter|(sub)*section)\*?\{|begin\{(document|equation|align)|\[)|^\$\$")
_STANDARD_CLASS = re.compile(
    r"((ext|scr|ams)?(art(icle|cl)?|rep(o?rt)|book)|beamer|memoir|standalone|exam|subfiles|revtex.*)\.cls"
)
_BARE_NAME = re.compile(r"[ \t]*([^\s{}\\%]+)(?!\S*\\[a-z]*/)")
# Pictures, and files that come with TeX: none holds a derivation or the author's macros.
_NO_LOSS = re.compile(
    r".*\.(pdf_tex|eps_tex|pdf_t|pstex_t|pgf|tikz|bbl|clo|cfg|fd|aux|toc)"
    r"|(glyphtounicode|xy|xypic|epsf|psfig|amssym|pictex|ulem|insbox)(\.\w+)?"
)


class Project:
    def __init__(self, document: Path, files: Files, expander: Expander) -> None:
        self.document, self.root = document, files.root(document)
        self.texts: dict[Path, str | None] = {}  # of each file whose content or absence matters
        self._files, self._expander = files, expander
        self._folders = files.upwards(document.parent, self.root)
        self._ancestors: dict[Source, tuple[Path, ...]] = {}
        self._packages: set[str] = set()
        self._size = self._in_packages = 0
        expander.handlers |= dict.fromkeys(_INPUTS + _IMPORTS, self._input)
        expander.handlers |= dict.fromkeys(_PACKAGES, self._package)
        expander.handlers[r"\endinput"] = self._end_input

    def text(self, path: Path, ancestors: tuple[Path, ...] = ()) -> Stretch:
        source = Source(str(path), self._files.read(path))
        self._ancestors[source] = (*ancestors, self._files.resolve(path))
        self.texts[path] = source.text
        self._size += len(source.text)
        if len(self._ancestors) > MAX_FILES or self._size > MAX_TEXT_BYTES:
            limits = f"{MAX_FILES:,} files or {MAX_TEXT_BYTES // 10**6} MB"
            raise InputError(f"{self.document} reads more than {limits} through \\input")
        self._expander.allow(len(source.text))
        return Stretch(source, 0, len(source.text))

    def _input(self, command: Token, unread: Unread) -> None:
        if command.text in _IMPORTS:
            unread.accept("*")
        name = self._name(unread)
        if command.text in _IMPORTS:
            name = str(Path(name, self._name(unread)))
        optional = command.text == r"\InputIfFileExists" or self._in_packages or _NO_LOSS.fullmatch(name)
        try:
            path = self._find([name + ".tex", name], command)
            if self._files.resolve(path) in self._ancestors.get(command.source, ()):
                raise LookupError("the files read each other in a cycle")
        except (LookupError, OSError, RuntimeError, ValueError) as reason:  # RuntimeError: links in a loop
            if not optional:
                why = reason if isinstance(reason, LookupError) else "it is not a usable file name"
                self._expander.problems.append(
                    (command, f"{command.text}{{{name[:80]}}} was not read: {why}")
                )
            return
        if path.suffix.lower() not in (".pgf", ".tikz"):
            unread.push([self.text(path, self._ancestors.get(command.source, ()))])
            unread.floor = len(unread.stack)

    def _name(self, unread: Unread) -> str:
        if bare := unread.match(_BARE_NAME):  # plain TeX's `\input name`
            return bare[1].strip('"')
        braced, name = unread.peek() == "{", unread.argument()
        while not braced and (token := unread.next()) and not token.spaced and len(token.text) == 1:
            name.append(unread.pop())
        return spelled(self._expander.expand(name)).replace(r"\_", "_").strip('"')

    def _package(self, command: Token, unread: Unread) -> Token:
        """Takes the definitions of the project's own packages. One that is not there is TeX's."""
        unread.optional()
        names = [name.strip() + _PACKAGES[command.text] for name in self._name(unread).split(",")]
        for name in names:
            if name in self._packages or len(self._packages) > MAX_FILES:
                continue
            self._packages.add(name)
            try:
                self._define_from(self._find([name], command))
            except (LookupError, OSError, RuntimeError, ValueError):
                if command.text == r"\documentclass" and not _STANDARD_CLASS.fullmatch(name):
                    self.borrow_preambles(self._folders)  # such a class may read one by itself
        return command.saying(f"{command.text}:{names[0]}")

    def _define_from(self, path: Path) -> None:
        self._in_packages += 1
        known = len(self._expander.problems)
        try:
            with self._expander.apart([self.text(path)], in_formula=False):
                for _ in self._expander.pieces():
                    pass
        finally:
            del self._expander.problems[known:]  # it typesets nothing, so nothing was lost
            self._in_packages -= 1

    def borrow_preambles(self, folders: Sequence[Path] | None = None) -> None:
        """Takes the definitions of the nearest files that are named as preambles, and typeset nothing."""
        files = self._files
        if folders is None:
            beside = (near for up in self._folders[:3] for near in files.subfolders(up)[:MAX_NEIGHBOURS])
            folders = [*self._folders, *beside]
        for folder in folders if self.document.stem not in _PREAMBLES else ():
            with suppress(InputError, OSError, RuntimeError, ValueError):
                named = (folder / f"{name}.tex" for name in _PREAMBLES)
                found = [path for path in named if files.exists(path) and files.may_read(path, self.root)]
                found = [path for path in found if not _TYPESETS.search(files.read(path))]
                for path in found:
                    self._define_from(files.tidied(path))
                if found:
                    return

    def _end_input(self, command: Token, unread: Unread) -> None:
        if all(branch.known for branch in self._expander.definitions.branches):
            self.leave(command.source, unread)

    def leave(self, source: Source, unread: Unread) -> None:
        """Drops the rest of a file."""
        while unread.stack and unread.stack[-1].source is source:
            unread.stack.pop()
        unread.floor = min(unread.floor, len(unread.stack))

    def _find(self, names: list[str], command: Token) -> Path:
        """TeX is run in the document's folder or one above it; `\\import` adds that of the file that asks."""
        files = self._files
        folders = dict.fromkeys([self._folders[0], Path(command.source.path).parent, *self._folders[1:]])
        paths = [folder / name for folder in folders for name in names]
        for path in paths:
            if files.may_read(path, self.root):
                self.texts.setdefault(path := files.tidied(path))
                if files.exists(path):
                    return path
        if not files.resolve(paths[0]).is_relative_to(self.root):
            raise LookupError("it is outside the document's project")
        raise LookupError("there is no such TeX file in the document's project")
