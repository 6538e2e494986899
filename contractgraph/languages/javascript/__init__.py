"""JavaScript and TypeScript, also inside markup."""

import re
from collections.abc import Callable
from functools import partial

from contractgraph.languages import ir
from contractgraph.languages.imports import javascript_imports, javascript_modules
from contractgraph.languages.javascript.auto_imports import auto_imported, has_auto_imports
from contractgraph.languages.javascript.lookup import import_names, locate
from contractgraph.languages.javascript.statements import JavaScriptLowerer
from contractgraph.languages.language import Language
from contractgraph.languages.suffixes import suffixes_of

_MARKUP = (*suffixes_of("vue", "svelte", "astro"), ".html", ".htm", ".ejs", ".hbs")


def lower_json(source: bytes) -> ir.File:
    """An imported JSON file is a module with only a default export."""
    return JavaScriptLowerer(b"export default " + source).lower("javascript")


def _lower(source: bytes, path: str, read: Callable[[JavaScriptLowerer, str], ir.File]) -> ir.File:
    if path.endswith(".json"):
        return lower_json(source)
    if path.endswith(_MARKUP):
        scripts, grammar = scripts_of(source)
        # A server fills in a page's scripts before they run, so they need not be valid as they stand.
        return ir.File(read(JavaScriptLowerer(scripts), grammar).body)
    if path.endswith((".ts", ".mts", ".cts")):
        return read(JavaScriptLowerer(source), "typescript")
    typed = path.endswith(".tsx") or b"@flow" in source
    return read(JavaScriptLowerer(source), "tsx" if typed else "javascript")


def _language(label: str, *suffixes: str) -> Language:
    return Language(
        name="javascript",
        label=label,
        suffixes=suffixes,
        lower=partial(_lower, read=JavaScriptLowerer.lower),
        outline=partial(_lower, read=JavaScriptLowerer.outline),
        imports=javascript_imports,
        named_modules=javascript_modules,
        imported_modules=javascript_modules,
        needs_imports=lambda path, layout: not has_auto_imports(path, layout),
        explicit_exports=True,
        locate=locate,
        auto_imported=auto_imported,
        separator="",
        api_name=lambda module: module.removeprefix("node:").removeprefix("npm:"),
        import_names=import_names,
    )


LANGUAGES = (
    _language("JavaScript", *suffixes_of("javascript"), *_MARKUP),
    _language("TypeScript", *suffixes_of("typescript")),
)


_SCRIPT = re.compile(
    rb"""\A---\n(?P<front>.*?)\n---
    | <!--.*?(?:-->|\Z)
    | <script(?P<attributes>(?:\s(?:"[^"]*"|'[^']*'|[^<>"'])*+)?)>(?P<code>.*?)(?:</script|\Z)""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_TYPE = re.compile(rb"""(?<![\w:-])type\s*=\s*["']?([\w/+-]+)""", re.IGNORECASE)
_LANG = re.compile(rb"""\blang\s*=\s*["']?(tsx?)""")
_CODE_TYPES = (b"script", b"module", b"babel", b"jsx")


def scripts_of(markup: bytes) -> tuple[bytes, str]:
    """The scripts alone, each on the lines where it stood, and the grammar that reads them."""
    pieces: list[bytes] = []
    grammar, position = "javascript", 0
    for found in _SCRIPT.finditer(markup):
        group = "front" if found["front"] and b"import " in found["front"] else "code"
        attributes = found["attributes"] or b""
        declared = _TYPE.search(attributes)
        if found[group] is None or (declared and not declared[1].lower().endswith(_CODE_TYPES)):
            continue
        lang = _LANG.search(attributes)
        if lang or group == "front":
            grammar = "tsx" if lang and lang[1] == b"tsx" else "typescript"
        pieces += [b"\n" * markup.count(b"\n", position, found.start(group)), b";", found[group]]
        position = found.end(group)
    return b"".join(pieces), grammar
