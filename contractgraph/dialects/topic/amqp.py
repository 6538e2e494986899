"""AMQP 0-9-1 and 1.0, and the definitions that a RabbitMQ server loads when it starts."""

from collections.abc import Iterator

from contractgraph.dialects.libraries import Library
from contractgraph.dialects.rows import BY_FILENAME, Arg, Pick, first, fixed, of_step, option, receiver, topic_dialect
from contractgraph.dialects.topic.rows import Binds, Declares, Publishes, Subscribes, messaging
from contractgraph.model.facts.topics import Binding, Broker, Exchange
from contractgraph.model.sites import Site
from contractgraph.model.text import Text
from contractgraph.model.vocabulary import Origin
from contractgraph.semantics.view import Call, CodeView, Value
from contractgraph.support.formats import read_json

_RUBY_EXCHANGES = ("direct", "topic", "fanout", "headers", "exchange")


def _exchange_object(call: Call) -> Value:
    is_default = any(path.endswith(("default_exchange", "default_exchange()")) for path in call.receiver.paths)
    return call.nothing if is_default else call.receiver


def _if_queue(wanted: bool, pick: Pick) -> Pick:
    return lambda call: pick(call) if (call.receiver.step("queue") is not None) == wanted else call.nothing


def _kombu_queues(call: Call) -> Value:
    """The class takes a channel first. A connection's method of the same name doesn't."""
    return call.argument(0 if call.receiver.chain() else 1, "queues")


def _kombu_exchange(call: Call) -> Value:
    """`exchange(channel)` and `exchange.bind(channel)` give the same exchange, ready for use on that channel."""
    made = next((step for step in call.receiver.chain() if step.callee.is_a("kombu.**Exchange")), None)
    return made.argument(0, "name") if made else call.nothing


def _link_address(end: str) -> Pick:
    return first(lambda call: call.argument(0).member(end).member("address"), Arg(0, field=end), Arg(0))


_PIKA = Library(
    "python",
    "pika",
    Publishes("basic_publish", Arg(1, "routing_key"), Arg(0, "exchange")),
    Subscribes("basic_consume basic_get consume", Arg(0, "queue")),
    Binds("queue_bind", Arg(0, "queue"), Arg(1, "exchange"), Arg(2, "routing_key")),
    Binds("exchange_bind", Arg(0, "destination"), Arg(1, "source"), Arg(2, "routing_key"), feeds_exchange=True),
    Declares("exchange_declare", Arg(0, "exchange"), Arg(1, "exchange_type")),
    handles={"queue_declare": Arg(0, "queue")},
)
_AIO_PIKA = Library(
    "python",
    "aio_pika",
    Publishes("publish", Arg(1, "routing_key"), _exchange_object),
    Subscribes("consume iterator", receiver),
    Binds("bind", receiver, Arg(0, "exchange"), Arg(1, "routing_key")),
    Declares("declare_exchange", Arg(0, "name"), Arg(1, "type")),
    handles={"declare_queue get_queue declare_exchange get_exchange": Arg(0, "name")},
)
_KOMBU = Library(
    "python",
    "kombu",
    Publishes("publish", Arg(None, "routing_key"), Arg(None, "exchange")),
    Publishes("put", of_step("SimpleQueue", Arg(0))),
    Subscribes("Consumer", _kombu_queues),
    Binds("Queue", Arg(0, "name"), Arg(1, "exchange"), Arg(2, "routing_key")),
    Binds("bind_to", _kombu_exchange, Arg(0, "exchange"), Arg(1, "routing_key"), feeds_exchange=True),
    Declares("Exchange", Arg(0, "name"), Arg(1, "type")),
    handles={"Queue Exchange": Arg(0, "name")},
)
_AMQPLIB = Library(
    "javascript",
    "amqplib amqp-connection-manager",
    Publishes("publish", Arg(1), Arg(0)),
    Publishes("sendToQueue"),
    Subscribes("consume"),
    Binds("bindQueue", Arg(0), Arg(1), Arg(2)),
    Binds("bindExchange", Arg(0), Arg(1), Arg(2), feeds_exchange=True),
    Declares("assertExchange"),
    handles={"assertQueue": Arg(0)},
)
_NEST = Library(
    "javascript",
    "@golevelup/nestjs-rabbitmq",
    Publishes("publish", Arg(1), Arg(0)),
    Publishes("request", option("routingKey"), option("exchange")),
    Subscribes("RabbitSubscribe RabbitRPC", first(option("routingKey"), option("queue")), option("exchange")),
)
_JAVA = Library(
    "jvm",
    "com.rabbitmq.client",
    Publishes("basicPublish", Arg(1), Arg(0)),
    Subscribes("basicConsume basicGet"),
    Binds("queueBind", Arg(0), Arg(1), Arg(2)),
    Binds("exchangeBind", Arg(0), Arg(1), Arg(2), feeds_exchange=True),
    Declares("exchangeDeclare"),
    handles={"queueDeclare": Arg(0)},
)
_GO = Library(
    "go",
    "github.com/rabbitmq/amqp091-go github.com/streadway/amqp",
    Publishes("Publish PublishWithDeferredConfirm", Arg(1), Arg(0)),
    Publishes("PublishWithContext PublishWithDeferredConfirmWithContext", Arg(2), Arg(1)),
    Subscribes("Consume"),
    Subscribes("ConsumeWithContext", Arg(1)),
    Binds("QueueBind", Arg(0), Arg(2), Arg(1)),
    Binds("ExchangeBind", Arg(0), Arg(2), Arg(1), feeds_exchange=True),
    Declares("ExchangeDeclare"),
    handles={"QueueDeclare QueueDeclarePassive": Arg(0)},
)
_DOTNET = Library(
    "csharp",
    "RabbitMQ.Client",
    Publishes("BasicPublish BasicPublishAsync", Arg(1, "routingKey"), Arg(0, "exchange")),
    Subscribes("BasicConsume BasicConsumeAsync BasicGet BasicGetAsync", Arg(0, "queue")),
    Binds("QueueBind QueueBindAsync", Arg(0, "queue"), Arg(1, "exchange"), Arg(2, "routingKey")),
    Binds(
        "ExchangeBind ExchangeBindAsync",
        Arg(0, "destination"),
        Arg(1, "source"),
        Arg(2, "routingKey"),
        feeds_exchange=True,
    ),
    Declares("ExchangeDeclare ExchangeDeclareAsync", Arg(0, "exchange"), Arg(1, "type")),
    types="IModel IChannel IConnection IConnectionFactory ConnectionFactory",
    handles={"QueueDeclare QueueDeclareAsync": Arg(0, "queue")},
)
_BUNNY = Library(
    "ruby",
    "Bunny",
    Publishes("publish", _if_queue(True, receiver)),
    Publishes("publish", _if_queue(False, option("routing_key")), _if_queue(False, _exchange_object)),
    Publishes("basic_publish", Arg(2), Arg(1)),
    Subscribes("subscribe", receiver),
    Binds("bind", receiver, Arg(0), option("routing_key")),
    Declares("fanout", kind=fixed("fanout")),
    handles={" ".join(("queue", *_RUBY_EXCHANGES)): Arg(0)},
)
_SNEAKERS = Library("ruby", "Sneakers", Subscribes("from_queue"), Publishes("publish", option("to_queue")))
_PHP = Library(
    "php",
    "PhpAmqpLib",
    Publishes("basic_publish batch_basic_publish", Arg(2, "routing_key"), Arg(1, "exchange")),
    Subscribes("basic_consume basic_get", Arg(0, "queue")),
    Binds("queue_bind", Arg(0, "queue"), Arg(1, "exchange"), Arg(2, "routing_key")),
    Declares("exchange_declare"),
    handles={"queue_declare": Arg(0, "queue")},
)
_LAPIN = Library(
    "rust",
    "lapin",
    Publishes("basic_publish", Arg(1), Arg(0)),
    Subscribes("basic_consume basic_get"),
    Binds("queue_bind", Arg(0), Arg(1), Arg(2)),
    Declares("exchange_declare"),
    handles={"queue_declare": Arg(0)},
)

_ALL = (_PIKA, _AIO_PIKA, _KOMBU, _AMQPLIB, _NEST, _JAVA, _GO, _DOTNET, _BUNNY, _SNEAKERS, _PHP, _LAPIN)


def _definitions(view: CodeView) -> Iterator[Binding | Exchange]:
    root = read_json(view.source)
    for exchange in root["exchanges"]:
        if (kind := exchange["type"].text) in ("fanout", "headers", "direct", "topic"):
            site, name = Site(view.path, exchange.line), Text.of(exchange["name"].text)
            yield Exchange(site=site, exchange=name, is_fanout=kind in ("fanout", "headers"))
    for binding in root["bindings"]:
        if binding["destination_type"].text in ("queue", "exchange") and binding["destination"]:
            yield Binding(
                site=Site(view.path, binding.line),
                origin=Origin.DEPLOYMENT_CONFIG,
                broker=Broker.AMQP,
                queue=Text.of(binding["destination"].text),
                exchange=Text.of(binding["source"].text),
                topic=Text.of(binding["routing_key"].text),
                feeds_exchange=binding["destination_type"].text == "exchange",
            )


PLUGINS = (
    messaging("amqp", Broker.AMQP, *_ALL),
    # Version 1.0 has only addresses, and many brokers speak it.
    messaging(
        "amqp-1",
        Broker.ANY,
        Library(
            "javascript",
            "rhea rhea-promise",
            Publishes("open_sender createSender", _link_address("target")),
            Subscribes("open_receiver createReceiver", _link_address("source")),
        ),
        Library("go", "github.com/Azure/go-amqp", Publishes("NewSender", Arg(1)), Subscribes("NewReceiver", Arg(1))),
        Library(
            "python",
            "proton",
            Publishes("create_sender", Arg(1, "target")),
            Subscribes("create_receiver", Arg(1, "source")),
        ),
    ),
    topic_dialect(
        "rabbitmq-definitions",
        BY_FILENAME,
        _definitions,
        requires=('"destination_type"',),
        filenames=("*def*.json", "*rabbit*.json"),
        origin=Origin.DEPLOYMENT_CONFIG,
    ),
)
