"""The memory of all calls together is bounded."""

import http.client
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import limen
from tests.service.harness import (
    PROTOCOLS,
    SMALL,
    Server,
    call,
    crowd,
    encode,
    eventually,
    needs_linux,
)

pytestmark = needs_linux


def test_large_calls_together_take_little_more_than_the_limit_and_one_call():
    question = limen.Agents([[0, 0, 1]] * 300), limen.Entities([[3, 0, 0]] * 300)
    allowance_mib = 32

    def rows(_=None):
        return len(limen.connect(server.address, retries=0).see(*question))

    with Server("--threads", 2) as server:
        idle_mib = server.memory_mib()
        rows()
        one_call_mib = server.memory_mib() - idle_mib
    limit = int(idle_mib + allowance_mib) << 20
    with Server("--threads", 2, "--max-memory-bytes", limit) as server:
        with ThreadPoolExecutor(16) as pool:
            calls = [pool.submit(rows) for _ in range(16)]
            assert call(server.address, "json", "See", SMALL).code == "OK"
        grown_mib = server.memory_mib() - idle_mib
        print(f"one call takes {one_call_mib:.0f} MiB, and 16 take {grown_mib:.0f} MiB")
        assert grown_mib < allowance_mib + 3 * one_call_mib
        refusals = [it.exception() for it in calls if it.exception()]
        assert 0 < len(refusals) < len(calls)
        assert all(isinstance(it, limen.Overloaded) for it in refusals)
        assert all("limit `max-memory-bytes` is" in str(it) for it in refusals)
        assert rows() == 300 * 300


def test_one_long_call_is_answered_whatever_the_limit():
    with Server("--max-memory-bytes", 1) as server:
        assert call(server.address, "grpc", "See", crowd(300, 300)).code == "OK"


@pytest.mark.parametrize("protocol", ["json", "grpc-web"])
def test_unread_replies_keep_out_large_replies_but_not_small_ones(protocol):
    # More than the sockets between the two ends can hold.
    body = encode(protocol, "See", crowd(400, 400 if protocol == "grpc-web" else 120))
    path, headers = "/v1/see", {}
    if protocol == "grpc-web":
        path, headers = "/limen.v1.Perception/See", {"content-type": "application/grpc-web+proto"}
        body = b"\0" + len(body).to_bytes(4, "big") + body
    with Server("--max-memory-bytes", 16 << 20) as server:
        with closing(http.client.HTTPConnection(server.address)) as deaf:
            deaf.request("POST", path, body, headers)
            eventually(lambda: server.metric("calls_total", code="OK"), "the reply")
            assert "unread replies" in call(server.address, "grpc", "See", crowd(200, 200)).message
            for other in PROTOCOLS:
                assert call(server.address, other, "See", SMALL).code == "OK"
        eventually(lambda: server.metric("reply_bytes") == 0, "the reply to be dropped")
        assert call(server.address, "grpc", "See", crowd(200, 200)).code == "OK"
