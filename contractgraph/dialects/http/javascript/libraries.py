"""The smaller client libraries: ky, got, request, superagent, ofetch and their like."""

from contractgraph.dialects.http.clients import VERBS, HttpClient, Sends
from contractgraph.dialects.http.javascript.options import imports, option, url_or_option
from contractgraph.dialects.rows import Arg, Pick, first, of_step
from contractgraph.dialects.values.vue import unboxed
from contractgraph.semantics.view import Call, Value

_JAVASCRIPT = ("javascript",)
_URL = url_or_option("url", "uri")
_BY_OPTIONS = (Sends(VERBS, url=_URL), Sends((), url=_URL, method=option("method")))
_DEL = Sends(("del",), url=_URL, method="DELETE")
_OFETCH = ("ofetch.ofetch", "ofetch.$fetch", "ohmyfetch.$fetch", "$fetch", "useRequestFetch()", "useNuxtApp().$fetch")
_NUXT = ("useFetch", "useLazyFetch", "#app.useFetch", "#imports.useFetch", "nuxt/app.useFetch")


def _base(*names: str) -> Pick:
    """The call's own option, or else that of the latest call that derived the client."""

    def inherited(call: Call) -> Value:
        steps = (call.receiver or call.callee).chain()[::-1]
        return next(filter(None, (step.argument(0).member(*names) for step in steps)), call.nothing)

    def own(call: Call) -> Value:
        entries = {key: value for given in call.arguments[:2] for key, value in given.entries().items()}
        return next((entries[name] for name in names if name in entries), call.nothing)

    return first(own, inherited)


def _reactive_url(call: Call) -> Value:
    return unboxed(call.argument(0))


def _chained_method(call: Call) -> Value:
    """From `useFetch(url).post()`, or else from the options."""
    chained = next((later.name for later in call.following() if later.name in VERBS), None)
    return call.nothing.joined(chained) if chained else call.argument(1).member("method")


def _base_of_data_source(call: Call) -> Value:
    base = call.receiver.member("baseURL")
    return base if base.is_text or base.text().with_defaults().render("") else call.nothing


def _superagent_prefix(call: Call) -> Value:
    """The prefix that a plugin gives, on the agent or on the request."""
    uses = (step for step in (*call.receiver.chain(), *call.following()) if step.name == "use")
    plugins = (use.argument(0) for use in uses)
    return next((one.chain()[0].argument(0) for one in plugins if one.is_a("superagent-prefix()")), call.nothing)


def _wretch_url(call: Call) -> Value:
    steps = [step.argument(0) for step in call.receiver.chain() if step.name in ("wretch", "url")]
    last = call.argument(0 if call.name in ("get", "delete", "head") else 1)
    return call.nothing.joined(*filter(None, (*steps, last)))


PLUGINS = (
    HttpClient(
        name="ky",
        languages=_JAVASCRIPT,
        requires=imports("ky", "ky-universal"),
        objects=("ky", "ky-universal", "ky.KyInstance()"),
        then=("create", "extend"),
        base=_base("prefixUrl", "prefix", "baseUrl"),
        sends=_BY_OPTIONS,
    ),
    HttpClient(
        name="got",
        languages=_JAVASCRIPT,
        requires=imports("got"),
        objects=("got", "got.got", "got.Got()", "got.stream"),
        then=("extend",),
        base=_base("prefixUrl"),
        sends=_BY_OPTIONS,
    ),
    HttpClient(
        name="request",
        languages=_JAVASCRIPT,
        requires=imports("request", "request-promise", "request-promise-native", "postman-request", "requestretry"),
        objects=("request", "request-promise", "request-promise-native", "postman-request", "requestretry"),
        then=("defaults",),
        base=_base("baseUrl"),
        sends=(*_BY_OPTIONS, _DEL),
    ),
    HttpClient(
        name="superagent",
        languages=_JAVASCRIPT,
        requires=("superagent",),
        objects=("superagent", "superagent-promise()"),
        then=("agent", "use"),
        base=_superagent_prefix,
        sends=(
            Sends(VERBS),
            _DEL,
            Sends((), url=Arg(-1), method=lambda call: call.argument(0) if call.count > 1 else call.nothing),
        ),
    ),
    HttpClient(
        name="undici",
        languages=_JAVASCRIPT,
        requires=("undici",),
        objects=("undici.Pool()", "undici.Client()"),
        base=of_step(("Pool", "Client"), Arg(0)),
        sends=(Sends(("request", "stream"), url=Arg(0, field="path"), method=Arg(0, field="method")),),
    ),
    HttpClient(
        name="wreck",
        languages=_JAVASCRIPT,
        requires=("@hapi/wreck",),
        objects=("@hapi/wreck",),
        then=("defaults",),
        base=_base("baseUrl"),
        sends=(Sends(VERBS), Sends(("request",), url=Arg(1), method=Arg(0))),
    ),
    HttpClient(
        name="needle",
        languages=_JAVASCRIPT,
        requires=imports("needle"),
        objects=("needle",),
        sends=(Sends(VERBS), Sends(("request",), url=Arg(1), method=Arg(0)), Sends((), url=Arg(1), method=Arg(0))),
    ),
    HttpClient(
        name="ofetch",
        languages=_JAVASCRIPT,
        requires=("ofetch", "$fetch", "useFetch", "useLazyFetch", "useNuxtApp"),
        objects=(*_OFETCH, *_NUXT),
        then=("create",),
        base=_base("baseURL"),
        sends=(Sends(("raw",), method=option("method")), Sends((), url=_reactive_url, method=option("method"))),
    ),
    HttpClient(
        name="vueuse",
        languages=_JAVASCRIPT,
        requires=("useFetch", "createFetch"),
        objects=("@vueuse/core.useFetch", "@vueuse/core.createFetch()"),
        base=_base("baseUrl"),
        sends=(Sends((), url=_reactive_url, method=_chained_method),),
    ),
    HttpClient(
        name="umi-request",
        languages=_JAVASCRIPT,
        requires=("umi-request", *imports("umi", "@umijs/max")),
        objects=("umi-request", "umi-request.extend()", "umi.request", "@umijs/max.request"),
        base=_base("prefix"),
        sends=_BY_OPTIONS,
    ),
    HttpClient(
        name="rxjs-ajax",
        languages=_JAVASCRIPT,
        requires=("rxjs/ajax",),
        objects=("rxjs/ajax.ajax",),
        sends=(*_BY_OPTIONS, Sends(("getJSON",))),
    ),
    HttpClient(
        name="apollo-data-source",
        languages=_JAVASCRIPT,
        requires=("RESTDataSource",),
        objects=("@apollo/datasource-rest.RESTDataSource()", "apollo-datasource-rest.RESTDataSource()"),
        base=_base_of_data_source,
        sends=(Sends(VERBS),),
    ),
    HttpClient(
        name="wretch",
        languages=_JAVASCRIPT,
        requires=("wretch",),
        objects=("wretch()",),
        then=("url", "options", "headers", "auth", "accept", "content", "query", "addon", "middlewares", "catcher*"),
        sends=(Sends(VERBS, url=_wretch_url),),
    ),
    HttpClient(
        name="k6",
        languages=_JAVASCRIPT,
        requires=("k6/http",),
        objects=("k6/http",),
        sends=(Sends(VERBS), _DEL, Sends(("request", "asyncRequest"), url=Arg(1), method=Arg(0))),
    ),
)
