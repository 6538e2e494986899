"""Proxy middleware in Node servers, and the proxies and rewrites in front ends' config files."""

import posixpath
import re
from collections.abc import Iterator

from attrs import evolve

from contractgraph.dialects.http.javascript import projects
from contractgraph.dialects.http.javascript.options import mount_path
from contractgraph.dialects.http.routers import paths_of
from contractgraph.dialects.rows import Calls, http_config
from contractgraph.model.facts.http import Forward, PathMatch, Rewrite
from contractgraph.model.sites import Site, site_at
from contractgraph.model.text import Text, join_paths
from contractgraph.semantics.view import Call, Code, CodeView, Value, together
from contractgraph.support.routes.rewrite_rules import UNREAD_REWRITE, fill_template, replace_prefix, substitute

_MIDDLEWARE = ("http-proxy-middleware()", "http-proxy-middleware.*reateProxyMiddleware()")
_FASTIFY = ("@fastify/http-proxy**", "fastify-http-proxy**")
_OLD_MIDDLEWARE = re.compile(r'"http-proxy-middleware"\s*:\s*"\D*[012]\b')
_REGEX = re.compile(r"/(.+)/[a-z]*")


def _mounted(call: Call) -> Iterator[Forward]:
    proxy = next((given for given in call.arguments if given.is_a(*_MIDDLEWARE, "express-http-proxy()")), None)
    if proxy is None:
        return
    made = proxy.chain()[0]
    for mount in _prefixes(mount_path(call)):
        strip = (replace_prefix(mount.render().rstrip("/")),) if call.name == "use" else ()
        if proxy.is_a(*_MIDDLEWARE):
            found = _by_middleware(made, mount, () if _keeps_mount_path(proxy.code, made) else strip)
        else:
            resolver = made.argument(1).member("proxyReqPathResolver").function
            found = _forwards(
                call.site, mount, made.argument(0), _resolved(resolver.result(), strip) if resolver else strip
            )
        yield from (evolve(forward, site=call.site, router=call.receiver.identity) for forward in found)


def _by_middleware(made: Call, mount: Text, strip: tuple[Rewrite, ...]) -> Iterator[Forward]:
    for given, options in together(made.argument(0), made.argument(-1)):
        filters = given if made.count > 1 else options.member("pathFilter")
        for own in _prefixes(made.nothing if filters.function else filters):
            path = join_paths(mount, own) if strip or not own.parts else own
            target = options.member("target") if options.is_record else options
            yield from _forwards(made.site, path, target, (*strip, *_rewrites(options)))


def _prefixes(globs: Value) -> list[Text]:
    return [text.map_literals(lambda part: part.partition("*")[0]) for text in paths_of(globs)]


def _keeps_mount_path(code: Code, made: Call) -> bool:
    """Before version 3, the middleware put back the path that Express had taken off."""
    manifest = code.read(posixpath.join(code.module.path, "package.json")) or ""
    return made.name.startswith("legacy") or _OLD_MIDDLEWARE.search(manifest) is not None


def _resolved(path: Value, strip: tuple[Rewrite, ...]) -> tuple[Rewrite, ...]:
    """What a function that gives `"/prefix" + request.url`, or `request.originalUrl`, does to a path."""
    text = path.text()
    if any(hole.name.endswith("originalUrl") for hole in text.holes()):
        strip = ()
    return (*strip, replace_prefix("", text.parts[0])) if text.parts and isinstance(text.parts[0], str) else strip


def _registered(call: Call) -> Iterator[Forward]:
    if call.argument(0).is_a(*_FASTIFY):
        options = call.argument(1)
        prefix, new = (options.member(name).or_else("").text() for name in ("prefix", "rewritePrefix"))
        rewrite = replace_prefix(prefix.render(), new.render())
        yield from _forwards(call.site, prefix, options.member("upstream"), (rewrite,))


def _forwards(site: Site, path: Text, target: Value, rewrites: tuple[Rewrite, ...]) -> Iterator[Forward]:
    for upstream in target.texts() if target and not target.function else [None]:
        yield Forward(site=site, path=path, match=PathMatch.SEGMENTS, upstream=upstream, rewrites=rewrites)


def _rewrites(options: Value) -> tuple[Rewrite, ...]:
    """From a table of patterns, or from a function that calls `replace`."""
    given = options.member("pathRewrite", "rewrite") if options.is_record else options.any_of(())
    calls = given.function.calls("replace") if given.function else []
    if given and not (calls or given.is_record):
        return (UNREAD_REWRITE,)
    pairs = [*given.entries().items(), *((_pattern(call.argument(0)), call.argument(1)) for call in calls)]
    return tuple(substitute(pattern, new.text().render()) for pattern, new in pairs)


def _pattern(value: Value) -> str:
    written = value.text().render("[^/]*")
    regex = _REGEX.fullmatch(written) if "\\" in written or "^" in written else None
    return regex[1] if regex else re.escape(written)


def _read_config(view: CodeView) -> Iterator[Forward]:
    found = _next_rewrites(view) if posixpath.basename(view.path).startswith("next.") else _dev_proxies(view)
    return (evolve(forward, priority=index) for index, forward in enumerate(found))


def _dev_proxies(view: CodeView) -> Iterator[Forward]:
    holders = (projects.settings_in(view, key) for key in ("server", "devServer", "nitro"))
    tables = [holder.member("proxy", "devProxy") for holder in holders if holder]
    if posixpath.basename(view.path).startswith("proxy"):
        tables = list(filter(None, [view.export("default")]))
    # Nitro mounts each proxy at its path, which takes that path off the request.
    strips = view.mentions("devProxy")
    for table in tables:
        listed = [(path, rule) for rule in table.items() for path in rule.member("context").literals()]
        for path, rule in listed or table.entries().items() or ([("/", table)] if table.is_text else []):
            match = PathMatch.REGEX if path.startswith("^") else PathMatch.PREFIX
            target, start = rule.member("target") if rule.is_record else rule, Text.of(path.rstrip("*"))
            rewrites = (replace_prefix(path.rstrip("/"), ""),) if strips else _rewrites(rule)
            yield from (evolve(f, match=match) for f in _forwards(_site(view, path), start, target, rewrites))


def _next_rewrites(view: CodeView) -> Iterator[Forward]:
    setting = projects.settings_in(view, "rewrites")
    result = setting.function.result() if setting and setting.function else None
    groups = [] if result is None else list(result.entries().values()) or [result]
    for rule in (option for group in groups for item in group.items() for option in item.options()):
        source = rule.member("source").literal
        for target in rule.member("destination").texts() if source and not rule.member("has") else ():
            origin, path = _split(target)
            if source and origin.parts:
                rewrite = fill_template(_template(source), _template(path))
                yield Forward(
                    site=_site(view, source),
                    path=Text.of(_template(source)),
                    match=PathMatch.TEMPLATE,
                    upstream=origin,
                    rewrites=(rewrite,),
                )


def _split(url: Text) -> tuple[Text, str]:
    """All before the path that is written out, and that path."""
    last = url.parts[-1] if url.parts else ""
    slash = re.search(r"(?<![:/])/(?!/)", last) if isinstance(last, str) else None
    if slash is None:
        return url, ""
    return Text.of(Text(url.parts[:-1], url.trail), slash.string[: slash.start()]), slash.string[slash.start() :]


def _template(path: str) -> str:
    return re.sub(r":(\w+)([*+]|\(\.\*\))?", lambda found: f"{{{'**' if found[2] else ''}{found[1]}}}", path)


def _site(view: CodeView, key: str) -> Site:
    found = re.search(rf"['\"`]{re.escape(key)}['\"`]", view.source)
    return site_at(view.path, view.source, found.start() if found else 0)


PLUGINS = (
    http_config(
        "node-proxy",
        "javascript",
        Calls(("use", "all"), _mounted),
        Calls(("register",), _registered),
        requires=("http-proxy",),
        calls=("use",),
    ),
    http_config(
        "front-end-config",
        "javascript",
        _read_config,
        filenames=(*(f"{tool}.config.*" for tool in ("next", "vite", "vue", "webpack", "nuxt")), "proxy.conf*.*js"),
    ),
)
