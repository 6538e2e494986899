"""Lists the names that a file imports, without parsing it. Each front end names its function in `Language.imports`."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from contractgraph.languages.occurrences import SourceText
from contractgraph.model.sites import Site


class Import(NamedTuple):
    source: str
    """The module, package or namespace."""
    name: str = ""
    """`*` for all of its names."""
    line: int = 0
    is_global: bool = False
    """It brings the names into every file of the module, as `global using` does."""


Wanted = Callable[[Import], bool]
ImportLister = Callable[[str, str, Wanted], Iterable[Import]]
"""Takes a file's path and text. Comments are stripped only from a file that seems to hold a wanted import."""

_TYPE_NAME = re.compile(r"(?<![\w.\"])[A-Z][a-z]\w+|(?<![\w.\"])I[A-Z]\w+")
_PYTHON = re.compile(
    r"\n[ \t]*(?:from +(?P<source>[\w.]+) +import +(?P<names>\([^()]*\)|[^\n]*)"
    r"|import +(?P<module>[\w.]+)(?: +as +(?P<alias>\w+))?)"
)
_GO = re.compile(r'\n(?:import)?[ \t]*(?:(?P<alias>\w+) +)?"(?P<module>[\w./~-]+)"[ \t]*(?=\n|/[/*])')
_RUST = re.compile(r"\n[ \t]*(?:pub +)?use +(?P<source>(?:\w+::)+)(?P<names>\{[^{}]*\}|[\w ]+);")
_JAVASCRIPT = re.compile(
    r"\n[ \t]*+(?:/\*.*?\*/|(?:(?:import|export)\s+(?:type\s+)?(?P<default>[\w$]+)?\s*,?\s*|(?:const|let|var)\s*(?=\{))"
    r"""(?P<names>\{[^{}]*\})?\s*(?:from\s*|=\s*require\()["'](?P<source>[^."'][^"']*))""",
    re.DOTALL,
)
_TYPE_IMPORT = re.compile(
    r"""(?:import|export)\s+(?:type\s[\w$\s,{}*]+?|\{(?:\s*type\s[\w$ ]+,?)+\s*\}\s*)from\s*["'][^"']+"""
)
_PYTHON_MODULE_NAME = re.compile(r"""["']([a-z_]\w*(?:\.\w+)+)["':]""")
_PYTHON_MODULE_LIST = re.compile(r"\n[ \t]*import +([\w. ]+,[\w., ]+)")
_SPECIFIER = re.compile(r"""(?:from(?<!\wfrom)|import(?<!\wimport)|require(?<!\wrequire))[\s(]*["']([^"'\s]+)""")


def python_modules(text: str) -> set[str]:
    """Return each module that a file may load: by an import, or by a dotted name in a string, as settings do."""
    names = set(_PYTHON_MODULE_NAME.findall(text))
    return names | {name.rpartition(".")[0] for name in names} | _python_import_statements(text)


def python_imported_modules(text: str) -> set[str]:
    """Return the modules whose names a file can use. One that a setting names is loaded, but by other code."""
    return python_modules(text) if "import_module" in text else _python_import_statements(text)


def _python_import_statements(text: str) -> set[str]:
    names: set[str] = set()
    for found in _PYTHON.finditer(f"\n{text}"):
        source = found["module"] or found["source"]
        names.add(source)
        dot = "" if source.endswith(".") else "."
        names.update(source + dot + name for name in _listed(found["names"] or "") if name.islower())
    for listed in _PYTHON_MODULE_LIST.findall(f"\n{text}"):
        names.update(module for one in listed.split(",") for module in one.split()[:1])
    return names


def javascript_modules(text: str) -> set[str]:
    """Return each module that a file imports or requires, its own neighbours included."""
    return set(_SPECIFIER.findall(text))


def python_imports(path: str, text: str, wanted: Wanted) -> Iterator[Import]:
    for found, line, source in _statements(_PYTHON, path, text, wanted):
        if found["module"]:
            yield from _uses(source, found["module"], found["alias"] or found["module"])
        else:
            yield from (Import(found["source"], name, line) for name in _listed(found["names"]) if name != "*")


def go_imports(path: str, text: str, wanted: Wanted) -> Iterator[Import]:
    for found, _, source in _statements(_GO, path, text, wanted):
        name = found["alias"] or re.sub(r"/v\d+$", "", found["module"]).rpartition("/")[2]
        yield from (use for use in _uses(source, found["module"], name) if use.name[0].isupper())


def rust_imports(path: str, text: str, wanted: Wanted) -> Iterator[Import]:
    for found, line, _ in _statements(_RUST, path, text, wanted):
        for listed in _listed(found["names"]):
            module, _, name = (found["source"] + listed).replace("::", ".").rpartition(".")
            if name not in ("self", "*"):
                yield Import(module, name, line)


def javascript_imports(path: str, text: str, wanted: Wanted) -> Iterator[Import]:
    """Nearly every file has a wanted import, so the pattern skips block comments itself, which costs less."""
    text = f"\n{text}"
    for found in _JAVASCRIPT.finditer(text):
        if found["source"] and wanted(Import(found["source"])):
            line = text.count("\n", 0, found.start() + 1)
            names = _listed(re.sub(r"//.*|/\*(?s:.*?)\*/|:[^,]*", "", found["names"] or ""))
            for name in [*names, "default"] if found["default"] else names:
                yield Import(found["source"], name, line)


def namespace_imports(statement: str) -> ImportLister:
    """Make a lister from a pattern with the groups `source`, `name` (unless it takes all names) and `global`."""
    pattern = re.compile(rf"\n\ufeff?[ \t]*(?:{statement})")

    def imports(path: str, text: str, wanted: Wanted) -> Iterator[Import]:
        return (_import(found, line) for found, line, _ in _statements(pattern, path, text, wanted))

    return imports


def type_names(path: str, text: str) -> Iterator[tuple[str, Site]]:
    """Yield each unqualified name that looks like a type's, at its first use. A wildcard import may provide it."""
    source, seen = SourceText(path, text), set()
    for found in _TYPE_NAME.finditer(source.text):
        if found[0] not in seen:
            seen.add(found[0])
            yield found[0], source.site(found.start())


def aliases_of(name: str, source: SourceText) -> set[str]:
    """Return the other names under which a file imports one: `b` for `a as b`, and for C#'s `using b = a`."""
    word = re.escape(name)
    statement = rf"\b(?:import|use)\b[\w\s,.:\\({{]*?\b{word}\s+as\s+([\w$]+)|\busing\s+(\w+)\s*=\s*[\w.]*\b{word}\s*;"
    return {found[1] or found[2] for found in re.finditer(statement, source.text)}


def loaded_packages(path: str, text: str, packages: tuple[str, ...]) -> set[str] | None:
    """Return the npm packages that a file names outside an `import type`, or None if it names none at all."""
    quoted = _quoted_name(packages)
    return set(quoted.findall(_TYPE_IMPORT.sub("", text))) if quoted.search(text) else None


@lru_cache(16)
def _quoted_name(packages: tuple[str, ...]) -> re.Pattern[str]:
    # With the opening quote in a lookbehind, the engine can skip ahead to the names' common prefix.
    names = "|".join(rf"""{name}(?<=["'`]{name})""" for name in map(re.escape, packages))
    return re.compile(rf"""(?:{names})(?=["'`/])""")


def _statements(
    pattern: re.Pattern[str], path: str, text: str, wanted: Wanted
) -> Iterator[tuple[re.Match[str], int, SourceText]]:
    if any(wanted(_import(found)) for found in pattern.finditer(f"\n{text}\n")):
        source = SourceText(path, text)
        for found in pattern.finditer(f"\n{source.text}\n"):
            if wanted(_import(found)):
                yield found, source.site(found.start()).line, source


def _import(found: re.Match[str], line: int = 0) -> Import:
    groups = found.groupdict()
    source = groups.get("source") or groups["module"]
    return Import(re.sub(r"\\|::", ".", source), groups.get("name") or "*", line, bool(groups.get("global")))


def _uses(source: SourceText, module: str, alias: str) -> Iterator[Import]:
    """Yield the names that a file reads from a module that it imports whole."""
    # The lookbehind follows the name, so that the engine can skip ahead to the name.
    name = re.escape(alias)
    for use in re.finditer(rf"{name}(?<![\w.]{name})\.(\w+)", source.text):
        yield Import(module, use[1], source.site(use.start()).line)


def _listed(names: str) -> list[str]:
    """Return `a` and `b` for `{a, type b as c}`."""
    parts = (part.split() for part in names.strip("(){} ").split(","))
    return [words[-3] if "as" in words[1:-1] else words[-1] for words in parts if words]
