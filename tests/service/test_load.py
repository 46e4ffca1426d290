"""Overload, deadlines, fairness and shutdown."""

import http.client
import signal
import socket
import struct
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

import limen
from tests.service import overload
from tests.service.harness import (
    ENDLESS,
    PROTOCOLS,
    SMALL,
    Server,
    call,
    channel,
    echoing_room,
    encode,
    eventually,
    fetch,
    hearing_work,
    needs_linux,
    stalled_uploads,
)
from tests.support import EYE


@contextmanager
def computing(server, protocol="grpc", request=ENDLESS, method="Hear"):
    """A long call is under way, until its caller vanishes at the end of the block."""
    body, before_s = encode(protocol, method, request), server.processor_s()
    with channel(server.address) as opened:
        connection, future = http.client.HTTPConnection(server.address), None
        if protocol == "grpc":
            future = opened.unary_unary(f"/limen.v1.Perception/{method}").future(body)
        else:
            connection.request("POST", f"/v1/{method.lower()}", body)
        eventually(lambda: server.processor_s() > before_s + 0.7, "the computation")
        yield future
        connection.close()


def assert_stops(server):
    """A call keeps its seat until its threads have stopped."""
    eventually(lambda: server.metric("requests_in_flight") == 0, "the computation to stop")
    before_s = server.processor_s()
    time.sleep(0.5)
    assert server.processor_s() - before_s < 0.1
    assert server.metric("request_bytes") == server.metric("calls_total", code="OK") == 0


@needs_linux
@pytest.mark.parametrize("protocol", ["grpc", "json"])
def test_a_vanished_client_stops_the_computation(protocol):
    with Server() as server:
        with computing(server, protocol):
            assert server.metric("requests_in_flight") == 1
        assert_stops(server)
        assert server.metric("calls_total", code="CANCELLED", protocol=protocol) == 1


@needs_linux
@pytest.mark.parametrize(
    "endless", [{"order": {"value": 500}}, {"method": "AURALIZE_METHOD_RAYS", "rays": 10**8}]
)
def test_a_vanished_client_stops_an_auralization(endless):
    with Server("--limit", f"reflections={10**15}") as server:
        with computing(server, request=echoing_room(**endless), method="Auralize"):
            assert server.metric("requests_in_flight") == 1
        assert_stops(server)


@needs_linux
def test_a_passed_deadline_stops_the_computation():
    features = np.random.default_rng(0).random((90_000, 32))
    with Server("--timeout", 2) as server:
        with pytest.raises(limen.DeadlineExceeded, match="within 1s"):
            limen.connect(server.address, timeout=1).categorize(features, vigilance=1)
        asked = call(server.address, "grpc-web", "Hear", ENDLESS, {"grpc-timeout": "500m"})
        assert asked[:2] == ("DEADLINE_EXCEEDED", "the caller's deadline has passed")
        assert "limit `timeout` is 2s" in call(server.address, "json", "Hear", ENDLESS).message
        assert_stops(server)


@needs_linux
@pytest.mark.parametrize("threads", [1, 2])
def test_large_requests_starve_neither_small_ones_nor_health_checks(threads):
    with Server("--threads", threads) as server, computing(server) as a, computing(server) as b:
        for protocol in PROTOCOLS:
            # Large enough to want the pool, which the first large one has.
            assert call(server.address, protocol, "Hear", hearing_work(30, 30)).code == "OK"
        assert fetch(server.address, "GET", "/healthz")[0].status == 200
        assert (a.done(), b.done()) == (False, False)


@needs_linux
def test_a_full_server_refuses_and_python_tries_again():
    with Server("--max-requests", 1) as server, ThreadPoolExecutor() as pool:
        with computing(server):
            for protocol in PROTOCOLS:
                outcome = call(server.address, protocol, "See", SMALL)
                assert outcome.code == "RESOURCE_EXHAUSTED"
                assert "limit `max-requests` is 1" in outcome.message
            with pytest.raises(limen.Overloaded):
                limen.connect(server.address, retries=2).line_of_sight(EYE, EYE)
            assert server.metric("calls_total", call="LineOfSight") == 3
            patient = pool.submit(limen.connect(server.address, retries=30).line_of_sight, EYE, EYE)
            eventually(lambda: server.metric("calls_total", call="LineOfSight") > 3, "a refusal")
        assert patient.result().all()


def test_uploads_share_a_budget_that_spares_small_requests():
    size = 4 << 20
    with Server("--max-message-bytes", size) as server, stalled_uploads(server, size):
        for protocol in PROTOCOLS:
            assert call(server.address, protocol, "See", bytes(size)).code == "RESOURCE_EXHAUSTED"
            assert call(server.address, protocol, "See", SMALL).code == "OK"


@needs_linux
def test_at_four_times_its_capacity_the_server_answers_or_refuses_and_recovers():
    report = overload.run(6, "--max-requests", 16)
    print(report)
    assert set(report.codes) == {"OK", "RESOURCE_EXHAUSTED"}
    assert report.codes.total() == report.offered
    assert report.unhealthy == 0
    assert report.peak_mib < report.peak_mib_before + 32


@needs_linux
def test_sigterm_lets_calls_finish_and_takes_no_more():
    with Server("--drain-timeout", 120) as server:
        with computing(server, request=hearing_work(1000, 1000)) as running:
            server.process.send_signal(signal.SIGTERM)
            eventually(lambda: "draining" in server.log, "the drain")
            assert not running.done()
            assert call(server.address, "grpc", "See", SMALL).code == "UNAVAILABLE"
            assert running.exception() is None
        assert server.process.wait(60) == 0


@needs_linux
def test_the_drain_has_an_end():
    with Server("--drain-timeout", 0.2) as server, computing(server):
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(15) == 0


def test_an_idle_client_may_ping_as_often_as_it_likes(address):
    def frame(kind, flags=0, payload=b""):
        return struct.pack(">IBI", len(payload) << 8 | kind, flags, 0) + payload

    settings, ping, go_away, acknowledged = 4, 6, 7, 1
    host, port = address.split(":")
    with socket.create_connection((host, port), 60) as idle, idle.makefile("rb") as replies:
        idle.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(settings))
        for n in range(200):
            idle.sendall(frame(ping, payload=n.to_bytes(8, "big")))
            while True:
                head, flags, _ = struct.unpack(">IBI", replies.read(9))
                payload = replies.read(head >> 8)
                assert head & 0xFF != go_away
                if (head & 0xFF, flags) == (ping, acknowledged):
                    break
            assert payload == n.to_bytes(8, "big")
