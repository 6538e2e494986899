"""Kafka."""

from contractgraph.dialects.libraries import ANYTHING, Library
from contractgraph.dialects.rows import Arg, Pick, first, of_step, option, rest, when
from contractgraph.dialects.topic.rows import Publishes, Subscribes, messaging
from contractgraph.model.facts.topics import Broker
from contractgraph.model.text import Text
from contractgraph.semantics.view import Call, Value


def _spring_topic(call: Call) -> Value:
    """With one argument it is a record, which is read where it is made, or a message with a header."""
    if call.count > 1:
        return call.argument(0)
    headers = (step for step in call.argument(0).chain() if step.name == "setHeader")
    return call.nothing.any_of(s.argument(1) for s in headers if {"TOPIC", "kafka_topic"} & {*s.argument(0).names()})


def _default_topic(call: Call) -> Value:
    return call.nothing.joined(Text.config("spring.kafka.template.default-topic"))


def _micronaut_topic(listens: bool) -> Pick:
    """`@Topic` publishes in a client interface, and subscribes in a listener."""

    def picked(call: Call) -> Value:
        owner = call.decorated and call.decorated.owner
        names = {decorator.name for decorator in owner.decorators()} if owner else set()
        return call.argument(0, "value") if ("KafkaClient" not in names) == listens else call.nothing

    return picked


def _if_kafka_listener(call: Call) -> Value:
    """STOMP and other brokers' listeners use `@SendTo` too."""
    method = call.decorated
    return call.argument(0, "value") if method and method.decorator("KafkaListener", "KafkaHandler") else call.nothing


def _if_routed(call: Call) -> Value:
    return call.argument(0) if any(outer.name == "draw" for outer in call.enclosing()) else call.nothing


_PYTHON = (
    Library(
        "python",
        "kafka aiokafka confluent_kafka",
        Publishes("send send_and_wait produce", Arg(0, "topic")),
        Subscribes("KafkaConsumer AIOKafkaConsumer", rest()),
        Subscribes("subscribe", Arg(0, "topics")),
        Subscribes("subscribe", Arg(None, "pattern"), is_pattern=True),
        Subscribes("assign", Arg(0, "partitions")),
        handles={"TopicPartition": Arg(0, "topic")},
    ),
    Library(
        "python",
        "faust",
        Subscribes("agent"),
        Publishes("send", of_step("topic", Arg(0))),
        handles={"topic": rest()},
    ),
)
_JAVASCRIPT = (
    Library(
        "javascript",
        "kafkajs @confluentinc/kafka-javascript node-rdkafka @platformatic/kafka kafka-node",
        Publishes("send", first(option("topic"), Arg(0, field="topic"))),
        Publishes("sendBatch", lambda call: _topics_of(call.argument(0).member("topicMessages"))),
        Publishes("produce"),
        Subscribes("subscribe consume", first(option("topic", "topics"), Arg(0))),
        Subscribes("Consumer", when(range(2, 4), option("topic"))),
        Subscribes("ConsumerGroup", Arg(1)),
    ),
)
_JVM = (
    Library(
        "jvm",
        "org.apache.kafka reactor.kafka",
        Publishes("ProducerRecord"),
        Subscribes("subscribe subscription assign"),
        Subscribes("stream table globalTable"),
        Publishes("to"),
        handles={"compile TopicPartition": Arg(0)},
    ),
    Library(
        "jvm",
        "org.springframework.kafka",
        Publishes("send", _spring_topic),
        Publishes("sendDefault", _default_topic),
        Subscribes("KafkaListener", Arg(None, "topics")),
        Subscribes("KafkaListener", Arg(None, "topicPattern"), is_pattern=True),
        Subscribes("TopicPartition", Arg(None, "topic")),
        Subscribes("ContainerProperties", rest()),
        handles={"name NewTopic": Arg(0)},
    ),
    Library("jvm", "org.springframework.kafka", Publishes("SendTo", _if_kafka_listener), types=ANYTHING),
    Library(
        "jvm",
        "io.micronaut.configuration.kafka",
        Publishes("Topic", _micronaut_topic(listens=False)),
        Subscribes("Topic", _micronaut_topic(listens=True)),
    ),
)
_GO = (
    Library(
        "go",
        "github.com/IBM/sarama github.com/Shopify/sarama",
        Publishes("ProducerMessage", Arg(None, "Topic")),
        Subscribes("ConsumePartition"),
        Subscribes("Consume", when(3, Arg(1))),
    ),
    Library(
        "go",
        "github.com/cloudevents/sdk-go/protocol/kafka_sarama",
        Publishes("NewSender NewProtocol", Arg(2)),
        Publishes("NewSenderFromClient NewProtocolFromClient", Arg(1)),
        Publishes("NewSenderFromSyncProducer"),
        Subscribes("NewConsumer NewProtocol", Arg(3)),
        Subscribes("NewConsumerFromClient NewProtocolFromClient", Arg(2)),
    ),
    Library(
        "go",
        "github.com/segmentio/kafka-go",
        Publishes("Writer WriterConfig Message", Arg(None, "Topic")),
        Subscribes("ReaderConfig", Arg(None, "Topic", "GroupTopics")),
    ),
    Library(
        "go",
        "github.com/confluentinc/confluent-kafka-go gopkg.in/confluentinc/confluent-kafka-go",
        Publishes("Message", option("Topic")),
        Subscribes("Subscribe SubscribeTopics"),
    ),
    Library(
        "go",
        "github.com/twmb/franz-go",
        Publishes("Record", Arg(None, "Topic")),
        Publishes("DefaultProduceTopic"),
        Subscribes("ConsumeTopics AddConsumeTopics", rest()),
    ),
)
_OTHERS = (
    Library(
        "csharp",
        "Confluent.Kafka",
        Publishes("Produce ProduceAsync", Arg(0, "topic")),
        Subscribes("Subscribe"),
        types="IProducer IConsumer ProducerBuilder ConsumerBuilder",
        handles={"TopicPartition": Arg(0)},
    ),
    Library(
        "ruby",
        "Kafka Rdkafka WaterDrop Karafka DeliveryBoy Racecar",
        Publishes("produce deliver_message produce_sync produce_async deliver deliver_async", option("topic")),
        Subscribes("subscribe subscribes_to", rest()),
        Subscribes("each_message", Arg(None, "topic")),
    ),
    Library("ruby", "Karafka", Subscribes("topic", _if_routed), types=ANYTHING),
    Library("php", "RdKafka", Publishes("produce producev", of_step("newTopic", Arg(0))), Subscribes("subscribe")),
    Library("php", "Junges.Kafka", Publishes("onTopic publishOn"), Subscribes("consumer createConsumer subscribe")),
    Library("rust", "rdkafka", Publishes("to"), Subscribes("subscribe")),
)


def _topics_of(batches: Value) -> Value:
    return batches.list_of(batch.member("topic") for batch in batches.items())


PLUGINS = (messaging("kafka", Broker.KAFKA, *_PYTHON, *_JAVASCRIPT, *_JVM, *_GO, *_OTHERS),)
