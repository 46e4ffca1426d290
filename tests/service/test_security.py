"""Tokens, TLS and CORS."""

import os
import pickle
import ssl
import subprocess
import sys

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

import limen
from tests.service.harness import (
    PROTOCOLS,
    SMALL,
    Server,
    call,
    certificate,
    channel,
    fetch,
    methods,
)
from tests.support import EYE

TOKENS = ["from-the-environment", "first-in-the-file", "second-in-the-file"]
SITE = "https://game.example"


def works(engine):
    return engine.line_of_sight(EYE, (1, 0, 0)).tolist() == [True]


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    tokens = tmp_path_factory.mktemp("secret") / "tokens"
    tokens.write_text(f"\ufeff{TOKENS[1]}\r\n\n{TOKENS[2]}\n", "utf-8")
    flags = "--token-file", tokens, "--log", "trace", "--cors-origin", f"{SITE}/"
    with Server(*flags, LIMEN_TOKEN=TOKENS[0]) as server:
        yield server


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize(
    "given",
    [None, "Bearer", f"Bearer {TOKENS[0][:-1]}", f"Bearer {TOKENS[0]}x", f"Basic {TOKENS[0]}"],
)
def test_without_the_token_no_route_answers(guarded, protocol, given):
    for name, method in methods().items():
        if not (method.client_streaming and protocol == "json"):
            outcome = call(guarded.address, protocol, name, {}, given and {"authorization": given})
            assert (name, outcome.code, outcome.reply) == (name, "UNAUTHENTICATED", b"")


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("token", TOKENS)
def test_each_token_is_taken_and_none_is_logged(guarded, protocol, token):
    for given, code in ((token, "OK"), (f"{token}-misspelt", "UNAUTHENTICATED")):
        header = {"authorization": f"bearer {given}"}
        assert call(guarded.address, protocol, "See", SMALL, header).code == code
    assert "UNAUTHENTICATED" in guarded.log
    assert token not in guarded.log


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_caller_that_is_still_sending_reads_why_it_was_refused(guarded, protocol):
    assert call(guarded.address, protocol, "See", bytes(20 << 20)).code == "UNAUTHENTICATED"


def test_probes_need_no_token_but_reflection_does(guarded):
    assert fetch(guarded.address, "GET", "/healthz")[0].status == 200
    with channel(guarded.address) as opened:
        health = health_pb2_grpc.HealthStub(opened).Check(health_pb2.HealthCheckRequest())
        assert health.status == health.SERVING
        for version in ("v1", "v1alpha"):
            path = f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo"
            assert opened.stream_stream(path)(iter([b""])).code() == grpc.StatusCode.UNAUTHENTICATED


def test_python_sends_its_token_and_does_not_show_it(guarded, monkeypatch):
    monkeypatch.delenv("LIMEN_TOKEN", raising=False)
    with pytest.raises(limen.Unauthenticated, match="needs a bearer token"):
        works(limen.connect(guarded.address))
    engine = pickle.loads(pickle.dumps(limen.connect(guarded.address, token=TOKENS[1])))
    assert works(engine)
    assert TOKENS[1] not in repr(engine)
    monkeypatch.setenv("LIMEN_TOKEN", TOKENS[2])
    assert works(limen.connect(guarded.address))


@pytest.mark.parametrize("path", ["/v1/see", "/limen.v1.Perception/See"])
@pytest.mark.parametrize("origin", [SITE, "https://other.example", f"{SITE}.other.example"])
def test_only_named_origins_may_read_replies(guarded, address, path, origin):
    asking = {"origin": origin, "access-control-request-method": "POST"}
    asking["access-control-request-headers"] = "authorization"
    for method in ("OPTIONS", "POST"):
        response = fetch(guarded.address, method, path, headers=asking)[0]
        assert response.getheader("access-control-allow-origin") == (
            SITE if origin == SITE else None
        )
        by_default = fetch(address, method, path, headers=asking)[0]
        assert by_default.getheader("access-control-allow-origin") is None
    assert "grpc-status" in response.getheader("access-control-expose-headers")


@pytest.mark.parametrize("protocol", ["json", "grpc-web"])
def test_a_post_from_a_foreign_page_is_refused_and_not_computed(protocol):
    with Server("--cors-origin", SITE) as server:
        own, foreign = f"http://{server.address}", "https://other.example"
        for headers in (
            {"origin": foreign},
            {"origin": "null"},
            {"origin": f"{SITE}.other.example"},
            {"origin": foreign, "sec-fetch-site": "same-site"},
            {"origin": own, "sec-fetch-site": "cross-site"},
        ):
            outcome = call(server.address, protocol, "See", SMALL, headers)
            assert (outcome.code, "--cors-origin" in outcome.message) == ("PERMISSION_DENIED", True)
        assert fetch(server.address, "POST", "/v1/see", b"{}", {"origin": foreign})[0].status == 403
        assert server.metric("calls_total", code="OK") == 0
        for headers in (
            {},
            {"origin": SITE, "sec-fetch-site": "cross-site"},
            {"origin": own},
            # One proxy serves both the page and the server, and rewrites the host.
            {"origin": foreign, "sec-fetch-site": "same-origin"},
        ):
            assert call(server.address, protocol, "See", SMALL, headers).code == "OK"


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pki")
    made = {name: certificate(folder, name) for name in ("ca", "other-ca")}
    for name, issuer in (("server", "ca"), ("client", "ca"), ("stranger", "other-ca")):
        made[name] = certificate(folder, name, made[issuer])
    return made


def secure_server(pki, *flags):
    return Server("--tls-certificate", pki["server"][0], "--tls-key", pki["server"][1], *flags)


def test_tls_serves_all_three_protocols_to_those_who_trust_it(pki):
    with secure_server(pki) as server:
        assert works(limen.connect(server.address, ca=pki["ca"][0]))
        trusting = ssl.create_default_context(cafile=pki["ca"][0])
        trusting.set_alpn_protocols(["http/1.1"])
        for protocol in ("grpc-web", "json"):
            assert call(server.address, protocol, "See", SMALL, tls=trusting).code == "OK"
        with pytest.raises(limen.Unavailable, match="certificate"):
            works(limen.connect(server.address, ca=pki["other-ca"][0], retries=0))
        with pytest.raises(limen.Unavailable):
            works(limen.connect(server.address, retries=0))


def test_mutual_tls_admits_only_certificates_from_the_named_authority(pki):
    def connect(name):
        chain, key = pki.get(name, (None, None))
        return limen.connect(server.address, ca=pki["ca"][0], certificate=chain, key=key, retries=0)

    with secure_server(pki, "--tls-client-ca", pki["ca"][0]) as server:
        assert works(connect("client"))
        with pytest.raises(limen.Unauthenticated, match="client certificate"):
            works(connect(None))
        with pytest.raises(limen.Unavailable):
            works(connect("stranger"))
        anonymous = ssl.create_default_context(cafile=pki["ca"][0])
        assert fetch(server.address, "GET", "/healthz", tls=anonymous)[0].status == 200
        for protocol in ("grpc-web", "json"):
            assert (
                call(server.address, protocol, "See", {}, tls=anonymous).code == "UNAUTHENTICATED"
            )


@pytest.mark.parametrize(
    ("flags", "variables", "cause"),
    [
        ([], {"LIMEN_TOKEN": ""}, "LIMEN_TOKEN: a token must be"),
        (["--token-file", os.devnull], {}, "a token must be"),
        (["--token-file", "absent"], {}, "absent: "),
        (["--tls-key", "absent"], {}, "--tls-certificate"),
        (["--tls-key", __file__, "--tls-certificate", __file__], {}, "no unencrypted PEM"),
        (["--cors-origin", "*"], {}, "no wildcard"),
        (["--scene", "level.glb"], {}, "FRAME=FILE"),
        ([], {"LIMEN_MAX_REQUESTS": "0"}, "--max-requests"),
        (["--timeout", "nan"], {}, "expected seconds"),
    ],
)
def test_a_bad_setting_stops_the_start_with_its_cause(flags, variables, cause):
    command = [sys.executable, "-m", "limen", "serve", "--listen", "127.0.0.1:0", *flags]
    ended = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, timeout=60
    )
    assert ended.returncode in (1, 2)
    assert cause in ended.stderr


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"token": "secret\nline"}, "token: must be visible ASCII"),
        ({"token": b"secret"}, "token: must be a str"),
        ({"key": "-----BEGIN secret"}, "key: the file cannot be read"),
        ({"timeout": 0}, "timeout: must be above 0"),
        ({"retries": -1}, "retries: "),
        ({"address": "ftp://127.0.0.1:1"}, "address: must be"),
    ],
)
def test_connect_refuses_bad_settings_without_repeating_secrets(address, settings, cause):
    with pytest.raises(limen.InvalidInput, match=cause) as refusal:
        limen.connect(**{"address": address} | settings)
    assert "secret" not in str(refusal.value)
