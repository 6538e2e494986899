"""Ruby's standard library, and the usual ways of reading settings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from contractgraph.dialects.values.common import argument, braces, env, path_join, printf, receiver, segments, url_join
from contractgraph.dialects.values.urls import origin_of, url_method, with_path
from contractgraph.model.text import Text
from contractgraph.semantics.hooks import FieldOf, Holds, Method, Result, Returns, Row, Sets
from contractgraph.semantics.view import Call, Class, Value, Variable

_URI_PARSERS = ("URI", "URI.parse", "Addressable.URI.parse", "Kernel.URI")
_ESCAPERS = ("CGI.escape", "URI.encode", "URI.escape", "URI.encode_www_form_component", "ERB.Util.url_encode")
_TEMPLATE_QUERY = re.compile(r"\{[?&#][^{}]*\}")
_CONFIGURATIONS = ("Rails.configuration()", "Rails.application().config()")


def _fetched_env(call: Call) -> Result:
    default = call.argument(1)
    return env(call.argument(0), default.function.result() if default.function else default)


def _formatted(template: Value, arguments: list[Value], named: dict[str, Value]) -> Result:
    """`%{name}` and `%<name>s` are what other languages write as `%(name)s`."""

    def as_printf(part: str) -> str:
        for name in named:
            part = part.replace(f"%{{{name}}}", f"%({name})s").replace(f"%<{name}>", f"%({name})")
        return part

    return printf(template.map_text(lambda text: text.map_literals(as_printf)), arguments, named)


def _joined_uri(call: Call) -> Result:
    joined = call.argument(0)
    for reference in call.arguments[1:]:
        joined = url_join(joined, reference)
    return joined


def _built_uri(call: Call) -> Result:
    parts = call.nothing.record_of(*call.arguments, call.keywords)
    port = parts.joined(":", parts.member("port")) if parts.member("port") else ""
    return parts.joined(f"{call.receiver.name.lower()}://", parts.member("host"), port, parts.member("path") or "")


def _expanded_template(call: Call) -> Result:
    """Fill an RFC 6570 template. Its `{?query}` is no part of the path."""
    made = call.receiver.step("Template")
    if made is None:
        return None
    template = made.argument(0).map_text(lambda text: text.map_literals(partial(_TEMPLATE_QUERY.sub, "")))
    return braces(template, (), call.argument(0).entries() | call.keywords)


def _tapped(call: Call) -> Result:
    """Evaluate `URI(base).tap { |uri| uri.path = path }`."""
    block, uri = call.argument(-1).function, call.receiver
    return block.after(uri) if block else None


def _rails_setting(call: Call) -> Result:
    """What an environment's file or an initializer assigns to `config.name` or `config.x.name`."""
    found = [value for _, value in _assigned_in_config(call.nothing, call.name)]
    return call.nothing.any_of(found) if found else None


def _assigned_in_config(reader: Value, name: str) -> Iterator[tuple[Value, Value]]:
    """Yield the holder and the value of each `holder.name = value` under `config/`, but for tests."""
    for code in reader.code.mentioning(name):
        if "config/" in code.path and not code.path.endswith("/test.rb"):
            yield from ((holder, value) for _, holder, value in code.assignments(name))


def _configured(owner: Class, field: Variable, value: Value) -> Result:
    """Return what an initializer gives an accessor, as in `Shop.configure { |config| config.url = "..." }`."""
    if not field.name.startswith("@") or not owner.name.endswith(("Config", "Configuration", "Settings")):
        return None
    found = []
    for holder, given in _assigned_in_config(value, field.name.removeprefix("@")):
        if holder.type and holder.type.site == owner.site:
            found.append(given)
    return value.any_of(found) if found else None


ROWS: tuple[Row, ...] = (
    Returns(("ENV.fetch", "ENV.[]"), _fetched_env),
    Holds(("ENV.*",), lambda read: Text.env(read.name) if read.name.isupper() else None),
    Returns(tuple(f"{c}{x}.*" for c in _CONFIGURATIONS for x in ("", ".x()", ".x().*()")), _rails_setting),
    FieldOf(_configured),
    Returns((*_URI_PARSERS, *_ESCAPERS, "String", "Integer"), argument(0)),
    Returns(("URI.join", "Addressable.URI.join"), _joined_uri),
    Returns(("URI.HTTP.build", "URI.HTTPS.build"), _built_uri),
    Returns(("Addressable.Template().expand",), _expanded_template),
    Method(("map",), ("list",), lambda call: call.receiver if call.argument(0).literal == "to_s" else None),
    Method(("entries",), ("list",), receiver),
    Method(("tap",), ("text", "record"), _tapped),
    Returns(("File.join",), lambda call: path_join(segments(call))),
    Returns(("format", "sprintf"), lambda call: _formatted(call.argument(0), call.arguments[1:], call.keywords)),
    Method(
        ("%",), ("text",), lambda call: _formatted(call.receiver, call.argument(0).items(), call.argument(0).entries())
    ),
    Method(("capitalize",), ("text",), lambda call: call.receiver.map_text(lambda t: t.map_literals(str.capitalize))),
    Method(("to_sym", "to_i", "presence", "squish", "normalize"), ("text",), receiver),
    # A parsed URI is its text. A request that is given one of its paths keeps the host, which the connection repeats.
    Method(("request_uri", "path"), ("text",), receiver),
    Method(("host", "hostname"), ("text",), lambda call: origin_of(call.receiver)),
    url_method(("dup", "clone"), receiver),
    url_method(("merge",), lambda call: url_join(call.receiver, call.argument(0))),
    Sets(("path",), with_path),
    Sets(("query", "fragment"), lambda url, _: url),
)
