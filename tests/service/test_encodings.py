"""Compressed gRPC messages."""

import gzip
import struct

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.service.harness import CODES, PATIENCE_S, Server, channel, encode, fetch, stalled_uploads

# Long and regular enough that grpcio finds it worth compressing.
CROWD = {"agents": [{}], "entities": [{"id": n, "kind": "crate " * 30} for n in range(20)]}
SEE, STREAM = "/limen.v1.Perception/See", "/limen.v1.Perception/PerceiveStream"


def unary(opened, compression):
    return opened.unary_unary(SEE)(
        encode("grpc", "See", CROWD), PATIENCE_S, compression=compression
    )


def streamed(opened, compression):
    ticks = [encode("grpc", "PerceiveStream", {"tick": CROWD | {"time": n}}) for n in range(3)]
    return list(opened.stream_stream(STREAM)(iter(ticks), PATIENCE_S, compression=compression))


def health(opened, compression):
    request = health_pb2.HealthCheckRequest()
    return health_pb2_grpc.HealthStub(opened).Check(request, PATIENCE_S, compression=compression)


@pytest.mark.parametrize("exchange", [unary, streamed, health])
def test_gzip_is_taken_and_another_encoding_is_unimplemented(address, exchange):
    with channel(address) as opened:
        assert exchange(opened, grpc.Compression.Gzip) == exchange(opened, None)
        with pytest.raises(grpc.RpcError, match="deflate") as refusal:
            exchange(opened, grpc.Compression.Deflate)
    assert refusal.value.code() == grpc.StatusCode.UNIMPLEMENTED


def post(address, packed, encoding="gzip"):
    """By gRPC-Web, which shows the headers that grpcio keeps to itself."""
    headers = {"content-type": "application/grpc-web+proto", "grpc-encoding": encoding}
    response = fetch(address, "POST", SEE, struct.pack(">BI", 1, len(packed)) + packed, headers)[0]
    return CODES[int(response.getheader("grpc-status", 0))], response


@pytest.mark.parametrize(("encoding", "expected"), [("gzip", "OK"), ("br", "UNIMPLEMENTED")])
def test_a_reply_lists_the_encodings_that_are_taken(address, encoding, expected):
    code, response = post(address, gzip.compress(encode("grpc", "See", CROWD)), encoding)
    assert (code, response.getheader("grpc-accept-encoding")) == (expected, "identity,gzip")


def test_a_message_is_held_to_the_limits_as_it_is_unpacked():
    size = 2 << 20
    with Server("--max-message-bytes", size) as server:
        assert post(server.address, gzip.compress(bytes(size + 1)))[0] == "OUT_OF_RANGE"
        assert post(server.address, gzip.compress(bytes(99))[:-9])[0] == "INVALID_ARGUMENT"
        with stalled_uploads(server, size):
            assert post(server.address, gzip.compress(bytes(size)))[0] == "RESOURCE_EXHAUSTED"
