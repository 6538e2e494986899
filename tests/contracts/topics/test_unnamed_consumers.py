"""A consumer whose topic comes from a package that isn't scanned is listed as unresolved."""

import pytest

import contractgraph as cg
from tests.kit import write

SOURCE = """
const { Kafka: { Consumer } } = require("@acme/streams")
const { nameOf } = require("@acme/names")
function start() {
  let topicName
  try {
    topicName = nameOf("orders").name
    CALL
  } catch (error) {}
}
"""


@pytest.mark.parametrize(
    ("call", "lines"),
    [
        ("new Consumer([topicName], {})", [8]),
        ("new Consumer([topicName], { rdkafkaConf: {} }) // kafka", [8]),
        ("Consumer.createHandler(topicName, {}, start)", [8]),
        ("Consumer.isConnected(topicName)", []),
        ("Consumer.getConsumer(topicName)", []),
    ],
)
def test_only_a_call_that_makes_a_consumer_is_listed(tmp_path, call, lines):
    graph = cg.scan(write(tmp_path, {"package.json": '{"name": "mailer"}', "main.js": SOURCE.replace("CALL", call)}))
    assert [one.site.line for one in graph.contracts if one.type == "topic"] == lines
