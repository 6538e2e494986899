"""Publishers and subscribers that no dialect knows, and leads."""

import pytest

import contractgraph as cg
from tests.kit import write

KAFKA_PUBLISHER = """
from kafka import KafkaProducer
producer = KafkaProducer()
producer.send("permit.issued", b"")
producer.send("permit.revoked", b"")
"""
SUBSCRIBERS = {
    "main.py": """
from townhall.wire import link
ISSUED = "permit.issued"
@link.listener(ISSUED)
def issued(event): ...
@link.listener(topic="permit.revoked")
def revoked(event): ...
""",
    "main.js": """
import { bus } from "townhall";
const watch = (topic) => bus.on(topic, console.log);
watch("permit.issued");
watch("permit.revoked");
""",
    "main.ts": """
import { Listener } from "townhall";
class Issued extends Listener<Permit> { readonly subject = "permit.issued"; }
class Revoked extends Listener<Permit> { readonly subject = "permit.revoked"; }
""",
    "main.go": """
package main
import ("context"; "example.com/townhall/wire")
func main() {
    wire.Subscribe(context.Background(), "permit.issued", nil)
    wire.Subscribe(context.Background(), "permit.revoked", nil)
}
""",
    "main.rb": """
Townhall::Wire.subscribe "permit.issued"
Townhall::Wire.subscribe "permit.revoked"
""",
    "Main.java": """
import org.townhall.Wire;
class Main {
    public static void main(String[] args) {
        Wire.consume("permit.issued", null);
        Wire.consume("permit.revoked", null);
    }
}
""",
}


def service(name, code, file="main.py"):
    return {f"{name}/Dockerfile": "FROM scratch\nCOPY . .\nCMD ['run']", f"{name}/{file}": code}


def wired(*calls):
    return "from townhall import wire, bus\n" + "\n".join(calls)


def links(system):
    by_id = {contract.id: contract for contract in system.contracts}
    found = ((by_id[link.consumer], link) for link in system.links)
    return sorted(f"{one.service} -> {link.target} {one.key}" for one, link in found if one.type == "topic")


def leads(system):
    return [f"{lead.site} {lead.key}" for lead in system.diagnostics.leads]


BOTH = ["desk -> permits permit.issued", "desk -> permits permit.revoked"]


@pytest.mark.parametrize(("key", "is_linked"), [("permit.#", True), ("#", False)])
def test_a_subscription_to_everything_shows_no_callee_to_publish(tmp_path, key, is_linked):
    listener = f"""
import pika
channel = pika.BlockingConnection().channel()
channel.queue_bind(queue="audit", exchange="events", routing_key="{key}")
channel.basic_consume(queue="audit", on_message_callback=print)
"""
    sender = wired('wire.publish("permit.issued", b"")', 'wire.publish("permit.revoked", b"")')
    system = cg.scan(write(tmp_path, service("audit", listener) | service("permits", sender)))
    assert bool(links(system)) is is_linked


@pytest.mark.parametrize("file", SUBSCRIBERS)
def test_an_unknown_callee_whose_names_are_published_subscribes(tmp_path, file):
    system = cg.scan(write(tmp_path, service("permits", KAFKA_PUBLISHER) | service("desk", SUBSCRIBERS[file], file)))
    assert links(system) == BOTH
    assert {one.origin for one in system.contracts if one.service == "desk" and one.type == "topic"} == {"inferred"}
    assert leads(system) == []


def test_both_ends_may_be_unknown_and_explain_gives_the_evidence(tmp_path):
    sender = wired('wire.publish({}, "permit.issued")', 'wire.publish({}, "permit.revoked")')
    taker = wired(*(f'wire.subscribe("permit.{name}")' for name in ("issued", "revoked", "lost")))
    system = cg.scan(write(tmp_path, service("permits", sender) | service("desk", taker)))
    assert links(system) == BOTH
    told = " ".join(cg.format_result(system.explain("desk/main.py:2")).split())
    assert "2 of the 3 names given to townhall.wire.subscribe are published by another service, and 1 aren't" in told
    assert [row.detail for row in system.diagnostics.unmatched] == ["nothing publishes permit.lost"]


def test_ends_are_inferred_across_extracts(tmp_path):
    write(tmp_path, service("permits", KAFKA_PUBLISHER) | service("desk", SUBSCRIBERS["main.py"]))
    for name in ("permits", "desk"):
        cg.save_extract(tmp_path / name, tmp_path / f"{name}.json")
    assert links(cg.scan(tmp_path / "permits.json", tmp_path / "desk.json")) == BOTH


def test_an_inferred_publisher_takes_the_job_queue_of_its_worker(tmp_path):
    worker = 'from celery import shared_task\n@shared_task(name="print-permit")\ndef run(): ...'
    system = cg.scan(write(tmp_path, service("press", worker) | service("desk", wired('bus.enqueue("print-permit")'))))
    assert links(system) == ["press -> desk print-permit"]


@pytest.mark.parametrize(
    "code",
    [
        wired('wire.subscribe("permit.issued")'),
        wired(*(f'wire.subscribe("permit.{name}")' for name in ("issued", "a1", "b2", "c3"))),
        '\nPERMITS_TOPIC = "permit.issued"',
    ],
    ids=["alone", "among-misfits", "constant"],
)
def test_a_name_that_fits_with_too_little_evidence_is_a_lead(tmp_path, code):
    system = cg.scan(write(tmp_path, service("permits", KAFKA_PUBLISHER) | service("desk", code)))
    assert links(system) == []
    assert leads(system) == ["desk/main.py:2 permit.issued"]


def test_a_setting_that_names_a_topic_is_a_lead(tmp_path):
    compose = "services:\n  desk:\n    build: desk\n    environment:\n      IN_TOPIC: permit.issued\n"
    files = service("permits", KAFKA_PUBLISHER) | service("desk", "print()") | {"compose.yaml": compose}
    assert leads(cg.scan(write(tmp_path, files))) == ["compose.yaml:5 permit.issued"]


def test_a_subscription_whose_name_is_not_known_is_unresolved(tmp_path):
    system = cg.scan(write(tmp_path, service("desk", wired("bus.subscribe(wire.topics())"))))
    assert [(str(row.site), row.reason) for row in system.diagnostics.unmatched] == [("desk/main.py:2", "unresolved")]


def test_a_bus_inside_each_process_joins_no_services(tmp_path):
    code = wired(*(f'bus.{verb}("panel.{name}")' for verb in ("publish", "subscribe") for name in ("open", "shut")))
    system = cg.scan(write(tmp_path, service("permits", code) | service("desk", code)))
    assert links(system) == leads(system) == []


@pytest.mark.parametrize(
    "calls",
    [
        ('wire.publish("update")', 'wire.publish("error")', 'wire.subscribe("update")', 'wire.subscribe("error")'),
        ('wire.emit("a.one")', 'wire.emit("b.two")', 'wire.on("a.one")', 'wire.on("b.two")'),
        ('wire.publish_page("my.one")', 'wire.publish_page("my.two")', 'bus.on("my.one")', 'bus.on("my.two")'),
        ('wire.Queue("my.one")', 'wire.Queue("my.two")', 'bus.on("my.one")', 'bus.on("my.two")'),
        ('bus.emit("my.one")', 'bus.emit("my.two")', 'bus.register_queue("my.one")', 'bus.register_queue("my.two")'),
    ],
    ids=["common-names", "common-verbs", "other-meaning", "handle", "declaration"],
)
def test_words_that_any_program_has_are_no_evidence(tmp_path, calls):
    system = cg.scan(write(tmp_path, service("permits", wired(*calls[:2])) | service("desk", wired(*calls[2:]))))
    assert links(system) == leads(system) == []
