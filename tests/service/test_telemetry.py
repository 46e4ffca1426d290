"""Logs, metrics, traces and preloaded scenes."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

import limen
from tests.levels import one_triangle
from tests.service.harness import ENDLESS, PROTOCOLS, SMALL, Server, call
from tests.support import EYE

TRACE, PARENT = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
TRACED = {"traceparent": f"00-{TRACE}-{PARENT}-01"}


def test_metrics_count_each_call_by_protocol_and_code():
    with Server() as server:
        for protocol in PROTOCOLS:
            for request in (SMALL, SMALL, {"scenes": [{"digest": "0" * 64}]}):
                call(server.address, protocol, "See", request)
            labels = {"call": "See", "protocol": protocol}
            assert server.metric("calls_total", code="OK", **labels) == 2
            assert server.metric("calls_total", code="NOT_FOUND", **labels) == 1
        assert server.metric("calls_total") == 9
        assert server.metric("call_duration_seconds_count", call="See") == 6


def test_a_callers_text_cannot_forge_a_line_of_the_log():
    with Server("--log", "debug") as server:
        call(server.address, "json", "See", {"x\nERROR forged\x1b[0m": 1})
        assert "forged" in server.log
        assert "\nERROR forged" not in server.log
        assert "\x1b" not in server.log


def test_a_callers_bad_audio_is_not_in_the_log():
    with Server() as server:
        for start in (b"RIFF\xff\0\0\0WAVE", b"fLaC", b"OggS", b"ID3", b"\xff\xfb\x90\0", b"FORM"):
            file = base64.b64encode(start + bytes(range(256))).decode()
            outcome = call(server.address, "json", "MeasureSpectrum", {"file": file})
            assert outcome.code == "INVALID_ARGUMENT"
        assert "ERROR" not in server.log
        assert "WARN" not in server.log


def test_the_json_log_has_a_line_for_each_call_with_its_trace():
    with Server(LIMEN_LOG="debug", LIMEN_LOG_FORMAT="json") as server:
        call(server.address, "grpc", "See", SMALL, TRACED)
        (line,) = [it for it in map(json.loads, server.log.splitlines()) if "call" in it]
    assert (line["call"], line["code"], line["span"]["trace_id"]) == ("See", "OK", TRACE)


class Collector:
    """Keeps what it is sent by OTLP over gRPC."""

    def __init__(self):
        self.batches = []
        export = grpc.unary_unary_rpc_method_handler(
            lambda request, _: self.batches.extend(request.resource_spans) or b"",
            ExportTraceServiceRequest.FromString,
        )
        service = "opentelemetry.proto.collector.trace.v1.TraceService"
        handler = grpc.method_handlers_generic_handler(service, {"Export": export})
        self.server = grpc.server(ThreadPoolExecutor(1), [handler])
        self.url = f"http://127.0.0.1:{self.server.add_insecure_port('127.0.0.1:0')}"

    def spans_of(self, server):
        """Stops the server, which then sends all that it has."""
        server.process.terminate()
        assert server.process.wait(60) == 0
        return [span for batch in self.batches for it in batch.scope_spans for span in it.spans]


@pytest.fixture
def collector():
    collector = Collector()
    collector.server.start()
    yield collector
    collector.server.stop(None).wait()


def test_spans_reach_a_collector_as_children_of_the_callers(collector):
    overridden = {"OTEL_EXPORTER_OTLP_ENDPOINT": f"{collector.url}/not a URL"}
    with Server("--otlp-endpoint", collector.url, **overridden) as server:
        for protocol in PROTOCOLS:
            call(server.address, protocol, "See", SMALL, TRACED)
        spans = collector.spans_of(server)
    found = [(it.name, it.trace_id.hex(), it.parent_span_id.hex()) for it in spans]
    assert found == [("limen.v1.Perception/See", TRACE, PARENT)] * len(PROTOCOLS)


def test_only_the_servers_own_failures_are_error_spans(collector):
    with Server("--otlp-endpoint", collector.url) as server:
        for request in (SMALL, {"scenes": [{"digest": "0" * 64}]}, {"frame": 9}):
            call(server.address, "grpc", "See", request)
        call(server.address, "grpc-web", "Hear", ENDLESS, {"grpc-timeout": "1m"})
        spans = sorted(collector.spans_of(server), key=lambda it: it.start_time_unix_nano)
    is_error = [it.status.code == it.status.STATUS_CODE_ERROR for it in spans]
    assert is_error == [False, False, False, True]
    assert not [it for span in spans for it in span.events if it.name == "exception"]


NAMED = {"OTEL_RESOURCE_ATTRIBUTES": "service.name=guards,region=north"}


@pytest.mark.parametrize(
    ("endpoint", "variables", "name"),
    [
        ("OTEL_EXPORTER_OTLP_ENDPOINT", {"OTEL_SERVICE_NAME": ""}, "limen"),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", NAMED, "guards"),
        ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", NAMED | {"OTEL_SERVICE_NAME": "watch"}, "watch"),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", {"OTEL_SDK_DISABLED": "TRUE"}, None),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", {"OTEL_TRACES_EXPORTER": "none"}, None),
    ],
)
def test_the_standard_variables_name_the_collector_and_the_service(
    collector, endpoint, variables, name
):
    with Server(**{endpoint: collector.url}, **variables) as server:
        call(server.address, "json", "See", SMALL)
        collector.spans_of(server)
    attributes = [it for batch in collector.batches for it in batch.resource.attributes]
    names = [it.value.string_value for it in attributes if it.key == "service.name"]
    assert names == ([name] if name else [])


@pytest.mark.parametrize(("scheme", "protocol"), [("https", ""), ("http", "http/protobuf")])
def test_a_collector_that_cannot_be_used_draws_only_a_warning(collector, scheme, protocol):
    url = collector.url.replace("http", scheme)
    with Server(OTEL_EXPORTER_OTLP_ENDPOINT=url, OTEL_EXPORTER_OTLP_PROTOCOL=protocol) as server:
        assert call(server.address, "json", "See", SMALL).code == "OK"
        assert "no spans are exported" in server.log
        assert collector.spans_of(server) == []


def test_a_preloaded_scene_is_never_uploaded(tmp_path):
    gltf, level = one_triangle(), tmp_path / "level.gltf"
    level.write_bytes(gltf.json(uri="level.bin"))
    (tmp_path / "level.bin").write_bytes(gltf.data)
    scene = limen.Scene.load(level)
    with Server("--scene", f"unreal={level}") as server:
        assert limen.Engine("unreal").load_scene(scene) in server.log
        limen.connect(server.address, "unreal").line_of_sight(EYE, EYE, scene)
        assert server.metric("calls_total") == 1
