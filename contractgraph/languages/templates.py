"""Lists the fields that a template reads: Vue, Svelte, Angular, Jinja, Handlebars, EJS, ERB and Razor.

No grammar is at hand for these, so the expressions are cut out of the markup, and only their chains of names are kept.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator

from attrs import frozen

_HIDDEN = re.compile(r"<(script|style)\b.*?(?:</\1|\Z)|<!--.*?(?:-->|\Z)|\{#\s.*?#\}|<%#.*?%>|@\*.*?\*@", re.DOTALL)
_EXPRESSIONS = r"""
      \{\{(?P<mustache>(?:[^{}]|\{[^{}]{0,500}\}){1,2000})\}\}
    | \{%(?P<jinja>.{1,2000}?)%\} | <%(?P<erb>.{1,2000}?)%>
    | (?<=\s)(?:(?::|v-bind:|\[)(?P<prop>[\w-]+)\]? | (?:v-|[:@*(\[]|ng-|data-ng-)[\w:.()\[\]-]{1,80})
      ="(?P<attribute>[^"]{1,2000})"
    | (?<!\w)@(?:(?:else[ ])?(?:if|foreach|for|switch)\s*)?\((?P<brackets>[^\n{]{1,500})\)
    | (?<!\w)@(?P<let>let\s[^\n;]{1,500});
"""
_IN_MARKUP = re.compile(_EXPRESSIONS, re.DOTALL | re.VERBOSE)
_IN_SVELTE = re.compile(r"(?:(?<=\s)(?P<prop>\w+)=)?\{(?P<braces>(?:[^{}]|\{[^{}]{0,500}\}){1,2000})\}")
_IN_RAZOR = re.compile(
    _EXPRESSIONS + r'| (?:(?<=\s)(?P<parameter>[A-Z]\w*)="|(?<!\w))@(?P<inline>[\w.?!]+)', re.DOTALL | re.VERBOSE
)
_CHAIN = r"""[@$]?[A-Za-z_]\w*\$?(?:\(\))?(?:[?!&]?\.[A-Za-z_]\w*|\[(?:['"]\w+['"]|:?\w+)\])*"""
_CHAIN_OR_STRING = re.compile(rf"""'[^']*'|"[^"]*"|(?<![\w.$@#])(?P<chain>{_CHAIN})""")
_BINDINGS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"(?<![\w.])(?P<name>\w+)(?:\s*,\s*\w+)?\)?\s+(?:in|of)\s+(?P<source>{_CHAIN})",
        rf"(?<![\w.])(?P<source>{_CHAIN})(?:\s*\|\s*async)?\s*;?\s+as\s+\|?(?P<name>\w+)",
        rf"(?<![\w.])(?P<source>{_CHAIN})\.(?:each\w*|map|forEach)\s*(?:do\s*\||\{{\s*\||\(\s*\(?)(?P<name>\w+)",
        rf"#await\s+(?P<source>{_CHAIN})\s+then\s+(?P<name>\w+)",
        rf"\b(?:set|with|const|let|var)\s+(?P<name>\w+)\s*=\s*(?P<source>{_CHAIN})",
    )
)
_UNPACKINGS = (
    re.compile(rf"\{{(?P<keys>[^{{}}]+)\}}(?:\s*,\s*\w+)?\)?\s*(?:in\s|of\s|=)\s*(?P<source>{_CHAIN})"),
    re.compile(rf"(?<![\w.])(?P<source>{_CHAIN})\s+(?:as|then)\s+\{{(?P<keys>[^{{}}]+)\}}"),
)
_UNPACKED_KEY = re.compile(r"(?:^|,)\s*(?P<rest>\.\.\.)?(?P<key>\w+)(?:\s*:\s*(?P<name>\w+))?")
_LOOK_UP = re.compile(r"""\.(?:get|fetch|dig)\(\s*['":](\w+)['"]?\s*(?:,[^()\n]*)?\)""")
"""`order.get("note")` reads what `order.note` does."""
_TAG = re.compile(r"<([\w.-]+)")
_RECEIVERS = ("this", "$ctrl", "vm", "props", "$props")


@frozen
class TemplateRead:
    """`item.price`, inside a loop over `order.items`, has the names `order`, `items` and `price`."""

    names: tuple[str, ...]
    line: int
    is_passed: bool = False
    """The value goes on to a function, a filter or a component."""
    component: str = ""
    prop: str = ""


def template_reads(text: str, path: str) -> list[TemplateRead]:
    """Return the chains of names in a template's expressions, with loop variables replaced by what they stand for."""
    text = _HIDDEN.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)
    pattern = _IN_MARKUP
    if path.endswith((".svelte", ".astro")):
        pattern = _IN_SVELTE
    elif path.endswith((".razor", ".cshtml")):
        pattern = _IN_RAZOR
    breaks = [found.start() for found in re.finditer("\n", text)]
    aliases: dict[str, tuple[str, ...]] = {}
    reads = []
    for found in pattern.finditer(text):
        group = found.lastgroup or 0
        prop = found["prop"] or found.groupdict().get("parameter") or ""
        for offset, names, is_passed in _chains(found[group], aliases):
            line = bisect_left(breaks, found.start(group) + offset) + 1
            if prop and re.fullmatch(_CHAIN, found[group].strip()):
                tag = _TAG.match(text, max(text.rfind("<", 0, found.start()), 0))
                reads.append(TemplateRead(names, line, True, tag[1] if tag else "", prop))
            else:
                reads.append(TemplateRead(names, line, is_passed or bool(prop)))
    return reads


def _chains(expression: str, aliases: dict[str, tuple[str, ...]]) -> Iterator[tuple[int, tuple[str, ...], bool]]:
    """Yield each chain's offset, its names, and whether it is passed on. A binding is added to `aliases`."""
    expression = _LOOK_UP.sub(r".\1", expression)
    if unpacking := next(filter(None, (pattern.search(expression) for pattern in _UNPACKINGS)), None):
        source = _names(unpacking["source"], aliases)
        for part in _UNPACKED_KEY.finditer(unpacking["keys"]):
            names = source if part["rest"] else (*source, part["key"])
            aliases[part["name"] or part["key"]] = names
            yield unpacking.start("keys"), names, False
        return
    binding = next(filter(None, (pattern.search(expression) for pattern in _BINDINGS)), None)
    if binding:
        source = _names(binding["source"], aliases)
        aliases[binding["name"]] = source
        yield binding.start("source"), source, False
    for found in _CHAIN_OR_STRING.finditer(expression, binding.end() if binding else 0):
        if found["chain"]:
            before, after = expression[: found.start()], expression[found.end() :].lstrip()
            is_argument = before.count("(") > before.count(")") or bool(re.search(r"(?<![=!<>])=\s*$|\w:\s*$", before))
            is_filtered = after.startswith("|") and not after.startswith("||")
            yield found.start(), _names(found["chain"], aliases), is_argument or is_filtered


def _names(chain: str, aliases: dict[str, tuple[str, ...]]) -> tuple[str, ...]:
    without_indexes = re.sub(r"\[\w+\]", "", chain)
    root, *rest = re.findall(r"[@$]?\w+\$?", without_indexes)
    if root in _RECEIVERS and rest:
        root, *rest = rest
    return (*aliases.get(root, (root,)), *rest)
