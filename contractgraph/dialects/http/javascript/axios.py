"""axios, and NestJS's wrapper of it."""

from collections.abc import Iterator

from attrs import evolve

from contractgraph.dialects.http.clients import VERBS, HttpClient, Sends
from contractgraph.dialects.http.javascript.options import is_generated_runtime, option, url_or_option
from contractgraph.dialects.rows import Arg, Row, assigned, first, of_step
from contractgraph.semantics.view import Call, CodeView, Value

_IN_VUE = ("?.$axios", "@nuxtjs/*.useContext().$axios", "@nuxtjs/axios.NuxtAxiosInstance()")
_NEST = ("@nestjs/*.HttpService()", "@nestjs/*.HttpService().axiosRef")


def _intercepted(call: Call) -> Value:
    """The base that a request interceptor sets, or puts before the URL."""
    requests = (call.receiver or call.callee).member("interceptors").member("request")
    hooks = (use.argument(0).function for use in requests.calls("use"))
    changed = [hook.result(call.nothing.record_of({"url": ""})) for hook in hooks if hook]
    bases = (config.member("baseURL") or config.member("url") for config in changed)
    return call.nothing.any_of(base for base in bases if base.is_text and base.literal != "")


def _global_default(call: Call) -> Value:
    return call.nothing.any_of(call.nothing.imported("axios").member("defaults").assigned("baseURL"))


def _of_nest_module(call: Call) -> Value:
    """The base that `HttpModule.register` is given, in the module that provides the caller's class."""
    owner = call.owner
    files = owner.code.mentioning("HttpModule", "baseURL", owner.name) if owner and call.receiver.is_a(*_NEST) else []
    options = [record for file in files for record in file.records("baseURL")]
    return options[0].member("baseURL") if len(options) == 1 else call.nothing


def _own_base(call: Call) -> Value:
    config = call.argument(-1)
    return config.entries().get("baseURL", call.nothing) if config.is_record else call.nothing


class _Axios(HttpClient):
    def table_rows(self, view: CodeView) -> Iterator[Row]:
        """Searching the module for a base is slow, so it is done only where the module mentions one."""
        if is_generated_runtime(view.source):
            return iter(())
        bases = [of_step(("create", "Axios"), Arg(0, field="baseURL"))]
        if view.mentions("HttpService"):
            bases.append(_of_nest_module)
        if view.mentioning("interceptors", "request"):
            bases.append(_intercepted)
        if any(code.assignments("baseURL") for code in view.mentioning("defaults", "baseURL")):
            bases = [assigned("defaults", "baseURL"), *bases, _global_default]
        return HttpClient.table_rows(evolve(self, base=first(*bases)), view)


PLUGINS = (
    _Axios(
        name="axios",
        languages=("javascript",),
        requires=("axios", "HttpService"),
        objects=(
            "axios",
            "axios.Axios()",
            "axios.AxiosInstance()",
            "axios.AxiosStatic()",
            "redaxios",
            "window.axios",
            "axios-hooks",
            *_NEST,
            *_IN_VUE,
        ),
        then=("create",),
        sends=(
            Sends((*VERBS, "postForm", "putForm", "patchForm", *(f"${verb}" for verb in VERBS)), base=_own_base),
            Sends(("request",), url=url_or_option("url"), method=option("method"), base=_own_base),
            Sends((), url=url_or_option("url"), method=option("method"), base=_own_base),
        ),
    ),
)
