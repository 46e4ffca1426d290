"""JSON requests are read as protobuf's own parser reads them."""

import base64
import json
import math
import random

import pytest
from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor

from tests.service.harness import SMALL, call, encode, methods, schema

UNARY = sorted(name for name, method in methods().items() if not method.client_streaming)


def outcome_by_protobuf(address, method, text):
    """The outcome over gRPC-Web of what protobuf's parser makes of the text."""
    request = getattr(schema(), methods()[method].input_type.name)()
    return call(address, "grpc-web", method, json_format.Parse(text, request).SerializeToString())


def assert_read_alike(address, method, text):
    ours = call(address, "json", method, text.encode())
    theirs = outcome_by_protobuf(address, method, text)
    assert ours[:2] == theirs[:2], text
    if ours.code == "OK":
        reply = getattr(schema(), methods()[method].output_type.name)
        framed = theirs.reply[5 : 5 + int.from_bytes(theirs.reply[1:5], "big")]
        assert json_format.Parse(ours.reply, reply()) == reply.FromString(framed), text
    return ours


def some_value(field, draws, depth):
    match field.type:
        case FieldDescriptor.TYPE_MESSAGE:
            return some_message(field.message_type, draws, depth + 1)
        case FieldDescriptor.TYPE_ENUM:
            value = draws.choice(field.enum_type.values)
            return draws.choice([value.name, value.number, float(value.number)])
        case FieldDescriptor.TYPE_BOOL:
            return draws.random() < 0.5
        case FieldDescriptor.TYPE_STRING:
            return draws.choice(["", "concrete", 'é\n"'])
        case FieldDescriptor.TYPE_BYTES:
            return ""
        case FieldDescriptor.TYPE_DOUBLE:
            return draws.choice([str, float])(draws.choice([1, 0.25, draws.random()]))
    return draws.choice([int, float, str])(draws.randrange(4))


def some_message(descriptor, draws, depth=0):
    fields = {}
    for field in descriptor.fields:
        name, luck = draws.choice([field.name, field.json_name]), draws.random() * (1 + depth)
        if luck > 0.5:
            fields |= {name: None} if draws.random() < 0.2 else {}
        elif field.is_repeated:
            fields[name] = [some_value(field, draws, depth) for _ in range(draws.randrange(3))]
        else:
            fields[name] = some_value(field, draws, depth)
    return fields


def test_random_requests_of_every_call_mean_what_protobuf_takes_them_to(address):
    draws, codes = random.Random(0), []
    for method in UNARY * 25:
        text = json.dumps(some_message(methods()[method].input_type, draws))
        codes.append(assert_read_alike(address, method, text).code)
    assert min(codes.count("OK"), codes.count("INVALID_ARGUMENT")) > 50


def test_every_field_of_the_schema_can_be_read(address):
    def full(descriptor):
        def value(field):
            return full(field.message_type) if field.message_type else some_value(field, draws, 0)

        return {it.name: [value(it)] if it.is_repeated else value(it) for it in descriptor.fields}

    draws = random.Random(0)
    for method in UNARY:
        assert_read_alike(address, method, json.dumps(full(methods()[method].input_type)))


def seen_by(agent):
    return f'{{"agents": [{agent}], "entities": [{{"position": {{"x": 10}}}}]}}'


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("7.0", 7),
        ("1e3", 1000),
        ('"1e3"', 1000),
        ("-2.5E+1", -25),
        ("-0", 0),
        ("null", 0),
        ('"\\u0031\\u0032"', 12),
        ("9007199254740993", 2**53 + 1),
        ('"9223372036854775807"', 2**63 - 1),
        ("-9223372036854775808", -(2**63)),
    ],
)
def test_an_integer_may_be_written_in_any_form(address, written, meant):
    reply = assert_read_alike(address, "See", seen_by(f'{{"id": {written}}}')).reply
    assert json.loads(reply)["sightings"][0]["agent"] == str(meant)


@pytest.mark.parametrize("encoded", [base64.b64encode, base64.urlsafe_b64encode])
def test_bytes_may_be_in_either_alphabet_with_or_without_padding(address, encoded):
    # The comment's bytes need both of the characters in which the alphabets differ.
    level = b"#" + "\uffff\uf8ff".encode() * 3 + b"\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
    text = encoded(level).decode()
    assert text.endswith("=")
    assert len(set(text) & set("+/-_")) == 2
    for file in (text, text.rstrip("=")):
        request = json.dumps({"scene": {"file": file}})
        assert assert_read_alike(address, "LoadScene", request).code == "OK"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (seen_by('{"age": "old"}'), 'agents[0].age: must be an object, not "old"'),
        (seen_by('{}, {"id": 7.5}'), "agents[1].id: must be a whole number from -9223372036854"),
        (seen_by('{"id": "9223372036854775808"}'), "agents[0].id: must be a whole number"),
        (seen_by('{"id": 1e19}'), "agents[0].id: must be a whole number"),
        (seen_by('{"id": "NaN"}'), "agents[0].id: must be a whole number"),
        (seen_by('{"id": true}'), "agents[0].id: must be a whole number"),
        (seen_by('{"id": ""}'), "agents[0].id: must be a whole number"),
        (seen_by('{"id": [1]}'), "agents[0].id: must be a whole number"),
        (seen_by('{"position": {"x": "far"}}'), "agents[0].position.x: must be a number"),
        (seen_by('{"position": [0, 0, 1]}'), "agents[0].position: must be an object, not a list"),
        (seen_by('{"team": 1}'), "agents[0].team: must be a string, not 1"),
        (seen_by('{"sex": "male"}'), "agents[0].sex: must be one of SEX_UNSPECIFIED, SEX_AVERAGE"),
        (seen_by('{"hight": 2}'), "agents[0]: unknown field `hight`"),
        (seen_by('{"id": 1, "id": 2}'), "agents[0].id: is given twice"),
        (seen_by("null"), "agents[0]: must be an object, not null"),
        ('{"agents": {}}', "agents: must be a list, not an object"),
        ('{"seed": -1}', "seed: must be a whole number from 0 to"),
        ('{"explain": "true"}', "explain: must be true or false"),
        ('{"scenes": [{"scene": {"vertices": 1}}]}', "scenes[0].scene.vertices: must be a list"),
        ('{"scenes": [{"scene": {"vertices": [1, null]}}]}', "scenes[0].scene.vertices[1]: must"),
        ('{"scenes": [{"scene": {"file": "a"}}]}', "scenes[0].scene.file: must be a string in b"),
        ('{"agents": [{},]}', "the body is not a valid request: trailing comma at line 1"),
        ("{} {}", "the body is not a valid request: trailing characters"),
    ],
)
def test_what_protobuf_refuses_is_refused_by_the_name_of_its_field(address, text, message):
    with pytest.raises(json_format.ParseError):
        json_format.Parse(text, schema().SeeRequest())
    outcome = call(address, "json", "See", text.encode())
    assert (outcome.code, outcome.message[: len(message)]) == ("INVALID_ARGUMENT", message)


def test_a_double_keeps_every_bit(address):
    x = math.nextafter(10.1, 11)
    for written in (x, repr(x)):
        request = SMALL | {"entities": [{"position": {"x": written, "y": 1e-7}}]}
        assert_read_alike(address, "See", encode("json", "See", request).decode())


@pytest.mark.parametrize("method", ["See", "Perceive"])
def test_a_new_reason_goes_only_to_a_caller_that_knows_it(address, method):
    torch = {
        "id": 9,
        "position": {"x": 7, "y": 0.3, "z": 1},
        "intensity": {"value": 1e4},
        "carrier": {"value": 7},
        "cone": 1,
    }
    torch["forward"] = {"x": -7, "y": -0.3}
    request = {
        "agents": [{"position": {"z": 1}, "gaze": {"x": 1}}],
        "entities": [{"id": 7, "position": {"x": 8}}],
        "environment": {"illuminance": {"value": 0.25}, "lights": [torch]},
        "explain": True,
    }

    def reason(**more):
        reply = json.loads(call(address, "json", method, json.dumps(request | more).encode()).reply)
        return reply["sightings" if method == "See" else "seen"][0]["reason"]

    assert (reason(), reason(vocabulary=1)) == ("SIGHT_REASON_TOO_FAINT", "SIGHT_REASON_DAZZLED")
