"""A proto's message, for those who get it by gRPC, from a topic and as JSON."""

from tests.change.kit import compose, edited, fates, only
from tests.change.test_breaks import POST, PROTO

SHARED = POST | {
    "compose.yaml": compose("depot", "counter", "kiosk", "ledger", "mailer"),
    "ledger/requirements.txt": "kafka-python\n",
    "ledger/main.py": """
        from kafka import KafkaConsumer
        import post_pb2
        for message in KafkaConsumer("receipts"):
            print(post_pb2.Receipt.FromString(message.value).label_code)
        """,
    "counter/mail.go": """
        package main
        import ("bytes"; "encoding/json"; "net/http"; pb "example.com/post/pb")
        func mail(receipt *pb.Receipt) {
            body, _ := json.Marshal(map[string]any{"receipt": receipt})
            http.Post("http://mailer/mails", "application/json", bytes.NewReader(body))
        }
        """,
    "mailer/Gemfile": "gem 'sinatra'\n",
    "mailer/main.rb": """
        require "sinatra"
        post "/mails" do
          data = JSON.parse(request.body.read, object_class: OpenStruct)
          erb :mail, locals: { receipt: data.receipt }
        end
        """,
    "mailer/views/mail.erb": "<p><%= receipt.label_code %></p>\n",
}


def test_a_message_counts_for_everyone_who_decodes_it(compare):
    change = only(compare(SHARED, ("protos/post.proto", "string label_code = 1;", "")).blocking)
    reads = [fate[-1] for fate in fates(change) if fate[2] == "broken"]
    assert reads == ["counter/main.go:11", "ledger/main.py:4", "mailer/views/mail.erb:1"]


def test_a_new_number_breaks_only_a_reader_that_was_not_regenerated(compare):
    renumbered = [(file, "fee = 2", "fee = 3") for file in ("protos/post.proto", "kiosk/post.proto")]
    assert compare(POST, renumbered[0]).blocking
    diff = compare(POST, *renumbered)
    assert not diff.blocking
    assert [(one.first, one.then, one.has_gap) for one in diff.deploy_order] == [("depot", "kiosk", True)]


def test_an_enum_that_keeps_its_numbers_may_be_renamed(compare):
    proto = PROTO.replace("int32 fee", "Fee fee") + "enum Fee { FEE_NONE = 0; FEE_FLAT = 1; }"
    files = edited(POST, ("protos/post.proto", proto), ("kiosk/post.proto", proto))
    assert not compare(files, ("protos/post.proto", "FEE_FLAT", "FLAT")).blocking
    assert compare(files, ("protos/post.proto", "FEE_FLAT = 1", "FEE_FLAT = 2")).blocking


EVENTS = {
    "compose.yaml": compose("depot", "ledger"),
    "events.proto": 'syntax = "proto3";\npackage post;\nmessage Sent {\n string code = 1;\n string note = 2;\n}\n',
    "depot/requirements.txt": "kafka-python\n",
    "depot/main.py": 'from kafka import KafkaProducer\nKafkaProducer().send("sent", build())\n',
    "ledger/requirements.txt": "kafka-python\n",
    "ledger/main.py": """
        from kafka import KafkaConsumer
        import events_pb2
        for message in KafkaConsumer("sent"):
            print(events_pb2.Sent.FromString(message.value).code)
        """,
}


def test_a_message_that_only_a_topic_carries_is_compared(compare):
    change = only(compare(EVENTS, ("events.proto", "string code = 1;", "")).blocking)
    assert fates(change) == [("ledger", "ledger/main.py:3", "broken", "ledger/main.py:4")]
    assert not compare(EVENTS, ("events.proto", "string note = 2;", "")).blocking


def test_a_topic_s_field_that_is_renamed_and_keeps_its_number_is_no_break_once_its_reader_follows(compare):
    assert not compare(EVENTS, ("events.proto", "code", "label"), ("ledger/main.py", ".code", ".label")).blocking
