"""grpc-go, Connect and grpc-gateway."""

import re
from collections.abc import Iterator

from attrs import evolve

from contractgraph.dialects.grpc.rows import Generated, GrpcCode, Registers, by_api_path, made_with
from contractgraph.dialects.rows import Arg, grpc_dialect
from contractgraph.model.facts.grpc import RpcCall, RpcGateway
from contractgraph.model.vocabulary import Origin
from contractgraph.semantics.view import Call, CodeView, Function, Trait, Value

_SERVICE = r"(?P<service>[A-Z]\w*)"
_PACKAGE = r"(?:(?P<namespace>[^()]*)\.)?"
_CONNECT_PACKAGE = r"(?P<namespace>[^()]*connect)\."
_GENERATED_PACKAGE = r"pb\b|\bpb|proto(?:s|buf|gen)?\b|grpc"
_CONNECTIONS = ("google.golang.org/grpc.ClientConn*()", "google.golang.org/grpc.*()")
_GO_KIT = "github.com/go-kit/kit/transport/grpc"
_SENDS_BY_NAME = re.compile(rf"{re.escape(_GO_KIT)}|\.Invoke\(")
_GATEWAY = re.compile(rf"\bRegister{_SERVICE}Handler(?P<way>FromEndpoint|Server|Client|)\b")

_named_client = by_api_path(
    rf"(?!.*connect\.){_PACKAGE}(?:New)?(?!NewClient){_SERVICE}Client\(\)", sure_if=_GENERATED_PACKAGE
)
_in_own_package = by_api_path(rf"{_PACKAGE}(?:New)?{_SERVICE}\(\)")
_registration = by_api_path(rf"{_PACKAGE}Register{_SERVICE}(?<!Handler)Server", sure_if=_GENERATED_PACKAGE)
_connect_handler = by_api_path(rf"{_CONNECT_PACKAGE}New{_SERVICE}Handler")


def _client(value: Value) -> Generated | None:
    declared = value.type
    if declared and declared.traits & Trait.INTERFACE and declared.code.mentions("CallOption"):
        value.chain()  # The project's own interface for a stub: whoever gives the value says which one it is.
    found = _named_client(value) or _hand_written(value)
    if found and not found.is_sure and _connection(value).is_a(*_CONNECTIONS):
        return evolve(found, is_sure=True)
    return found


def _hand_written(value: Value) -> Generated | None:
    """Recognise a struct that stands in for a stub: it sends the requests itself, and is made as the generated type."""
    struct = value.type
    if struct is None or not struct.code.mentions("CallOption") or not _SENDS_BY_NAME.search(struct.code.source):
        return None
    for factory in struct.code.functions():
        if (generated := _made_client(factory)) and factory.result().name == struct.name:
            return generated
    return None


def _made_client(factory: Function | None) -> Generated | None:
    is_named = factory is not None and any(name.endswith("Client") for name in factory.return_names)
    return _named_client(factory.returns.instance) if factory and is_named else None


def _endpoint(call: Call) -> Iterator[RpcCall]:
    """Read go-kit's `NewClient(conn, "pkg.Orders", "Get", ...)`, unless it is part of a stand-in for a stub."""
    if not call.callee.is_a(f"{_GO_KIT}.NewClient") or _made_client(call.function):
        return
    service, method = call.argument(1).literal, call.argument(2).literal
    if service and method:
        target = _dialled(call.argument(0))
        for address in target.texts() if target else [None]:
            yield RpcCall(site=call.site, origin=Origin.TYPED_CLIENT, service=service, method=method, address=address)


def _endpoints(view: CodeView) -> Iterator[RpcCall]:
    return view.each(view.calls("NewClient"), _endpoint)


def _connection(stub: Value) -> Value:
    """Return what a stub was made with.

    Many libraries have a type such as `cache.ClusterClient`. Following each to its callers is slow, and finds no
    connection unless some file calls the constructor that protoc would have generated for it.
    """
    found = _named_client(stub)
    if found and not found.is_sure:
        constructor = f"New{found.service}Client"
        if not (stub.code.mentioning(constructor) or stub.code.mentioning(constructor, users=True)):
            return stub.any_of(())
    return made_with(stub, Arg(0))


def _zrpc_client(value: Value) -> Generated | None:
    """go-zero generates a package for each service, named after it, with an interface of the service's name."""
    found = _in_own_package(value)
    package = found.namespace.rpartition("/")[2].removesuffix("client") if found else ""
    return evolve(found, namespace="", is_sure=False) if found and package == found.service.lower() else None


def _registered(call: Call) -> Generated | None:
    found = _registration(call.callee) if call.count == 2 else None
    return evolve(found, is_sure=True) if found and call.argument(0).is_a("google.golang.org/grpc.*()") else found


def _dialled(connection: Value) -> Value:
    target = made_with(connection, Arg(0), "Dial", "NewClient")
    return target or made_with(connection, Arg(1), "DialContext")


def _gateways(view: CodeView) -> Iterator[RpcGateway]:
    yield from view.each(view.calls(*{found[0] for found in _GATEWAY.finditer(view.source)} or ("",)), _gateway)


def _gateway(call: Call) -> Iterator[RpcGateway]:
    name, mux, given = _GATEWAY.fullmatch(call.name), call.argument(1), call.argument(2)
    if name and call.count > 2 and not call.callee.function:
        way = name["way"]
        target = given if way == "FromEndpoint" else _dialled(made_with(given, Arg(0)) if way == "Client" else given)
        for address in [None] if way == "Server" else target.texts():
            yield RpcGateway(
                site=call.site,
                service=name["service"],
                namespace=next(iter(call.receiver.paths), ""),
                router=mux.identity,
                address=address,
            )


PLUGINS = (
    GrpcCode(
        name="zrpc",
        languages=("go",),
        requires=("zrpc.MustNewClient", "zrpc.NewClient"),
        stub=_zrpc_client,
        method=r"([A-Z]\w*)",
        min_arguments=2,
        has_typed_stubs=True,
    ),
    GrpcCode(
        name="grpc-go",
        languages=("go",),
        requires=("Client", "Server", "grpc.CallOption"),
        mention=r"\.[A-Z]\w+Client\b(?!\.)|\bNew\w+Client\(|\bRegister\w+Server\(|\.\.\.grpc\.CallOption",
        stub=_client,
        stand_in=_hand_written,
        address=lambda stub: _dialled(_connection(stub)),
        method=r"([A-Z]\w*)",
        min_arguments=1,
        has_typed_stubs=True,
        registers=(Registers(r"Register\w+Server", _registered, Arg(1)),),
    ),
    GrpcCode(
        name="connect-go",
        languages=("go",),
        requires=('connect"',),
        stub=by_api_path(rf"{_CONNECT_PACKAGE}(?:New)?{_SERVICE}Client\(\)"),
        address=lambda stub: made_with(stub, Arg(1)),
        method=r"([A-Z]\w*)",
        min_arguments=1,
        has_typed_stubs=True,
        registers=(Registers(r"New\w+Handler", lambda call: _connect_handler(call.callee), Arg(0)),),
    ),
    grpc_dialect("go-kit", "go", _endpoints, requires=(_GO_KIT,)),
    grpc_dialect("grpc-gateway", "go", _gateways, requires=("grpc-gateway", "HandlerFromEndpoint")),
)
