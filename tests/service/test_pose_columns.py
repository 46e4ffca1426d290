"""A stream's pose columns: as a game's own client sends them, and as Python's session does."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import numpy as np
import pytest

import limen
from tests.service import patrol
from tests.service.harness import PATIENCE_S, Server, channel, eventually, schema
from tests.service.test_streams import stream

PATH = "/limen.v1.Perception/PerceiveStream"
INVALID = grpc.StatusCode.INVALID_ARGUMENT.value[0]


@pytest.fixture(scope="module")
def server():
    with Server("--threads", 1) as running:
        yield running


def xyz(vector):
    return dict(zip("xyz", vector, strict=True))


def poses(n):
    """For the agents and the entities, each column as a list of vectors."""
    agents = {
        "position": [[0, n / 10, 1.65], [1, 0, 1.65]],
        "forward": [[1, n / 20, 0], [0, 0, 0]],
        "up": [[0, n / 50, 1], [0, 0, 1]],
        "gaze": [[1, 0, 0] if n % 2 else [0, 0, 0], [1, n / 30, 0]],
        "velocity": [[0, n, 0], [0, 0, 0]],
    }
    entities = {
        "position": [[9 - n / 5, 1, 0], [7, n / 7, 0], [12, -2, 0]],
        "forward": [[1, n, 0]] * 3,
        "up": [[0, n / 9, 1]] * 3,
        "velocity": [[-n, 0, 0]] * 3,
    }
    return agents, entities


def listed(n):
    """A tick that lists its rows, which are not in the order of their ids."""
    traits = [{"id": 8, "acuity": 0.5}, {"id": 3}], [{"id": it, "kind": "cart"} for it in (5, 1, 4)]
    agents, entities = (
        [row | {name: xyz(it[i]) for name, it in columns.items()} for i, row in enumerate(rows)]
        for rows, columns in zip(traits, poses(n), strict=True)
    )
    return {"agents": agents, "entities": entities, "time": n / 5}


def packed(n):
    agents, entities = (
        {name: np.ravel(it).tolist() for name, it in columns.items()} for columns in poses(n)
    )
    return {"agent_poses": agents | {"count": 2}, "entity_poses": entities | {"count": 3}}


@contextmanager
def talk(server, **always):
    with stream(server) as (send, replies):

        def ask(tick, **more):
            send(1, tick, **{"checkpoint": True} | always | more)
            return next(replies)

        yield ask


@contextmanager
def twins(server):
    """A stream that keeps its rows and one that does not, both after tick 1."""
    with talk(server, keep_rows=True) as ask, talk(server) as plain:
        first, plain_first = ask(listed(1)), plain(listed(1))
        assert (first.rows_kept, plain_first.rows_kept) == (True, False)
        yield ask, plain


def assert_same(reply, plain):
    assert (reply.error_message, plain.error_message) == ("", "")
    assert reply.tick.seen
    assert reply.tick == plain.tick


def test_columns_give_the_replies_and_the_state_of_listed_rows(server):
    with twins(server) as (ask, plain):
        for n in range(2, 9):
            assert_same(ask({"time": n / 5}, **packed(n)), plain(listed(n)))


def test_an_empty_column_stays_as_it_was_and_each_table_goes_its_own_way(server):
    with twins(server) as (ask, plain):
        still = listed(1) | {"time": 1, "entities": listed(4)["entities"][:2]}
        assert_same(ask(still | {"agents": []}, agent_poses={"count": 2}), plain(still))
        moved = still | {"time": 2, "agents": listed(5)["agents"]}
        columns = packed(5) | {"entity_poses": {"count": 2}}
        assert_same(ask({"time": 2}, **columns), plain(moved))


def test_a_message_of_zeros_is_no_columns(server):
    with twins(server) as (ask, plain):
        assert_same(ask(listed(2), agent_poses={}, entity_poses={}), plain(listed(2)))


def test_a_tick_without_agents_leaves_the_kept_rows(server):
    with twins(server) as (ask, plain):
        assert ask({}, keep_rows=False, entity_poses=packed(7)["entity_poses"]).rows_kept
        still = {"agent_poses": {"count": 2}, "entity_poses": {"count": 3}}
        assert_same(ask({"time": 1}, **still), plain(listed(1) | {"time": 1}))


@pytest.mark.parametrize(
    ("tick", "table", "change", "message"),
    [
        ({}, "agent", {"count": 3}, "agent_poses.count: is 3, but the stream keeps 2 agents"),
        ({}, "entity", {"count": 0}, "entity_poses.count: is 0, but the stream keeps 3 entities"),
        ({}, "agent", {"up": [0, 0, 1]}, "agent_poses.up: has 3 values, but 2 agents need 6"),
        ({}, "entity", {"gaze": [1] * 9}, "entity_poses.gaze: must be empty"),
        ({}, "agent", {"position": [0] * 5 + ["NaN"]}, "agents[1].position: "),
        ({}, "entity", {"velocity": [0] * 6 + ["Infinity"] * 3}, "entities[2].velocity: "),
        ({"agents": [{}]}, "agent", {}, "agent_poses: cannot be given together with tick.agents"),
        ({"time": 0.1}, "agent", {}, "time: "),
    ],
)
def test_a_bad_message_is_named_and_changes_nothing(server, tick, table, change, message):
    columns = packed(6)
    columns[f"{table}_poses"] |= change
    with twins(server) as (ask, plain):
        refusal = ask({"time": 1} | tick, **columns)
        assert (refusal.error_code, refusal.rows_kept) == (INVALID, True)
        assert refusal.error_message.startswith(message)
        assert ask(listed(9) | {"time": 0}).error_code == INVALID
        still = {"agent_poses": {"count": 2}, "entity_poses": {"count": 3}}
        assert_same(ask({"time": 1}, **still), plain(listed(1) | {"time": 1}))


def test_rows_are_kept_only_while_they_are_asked_for(server):
    with twins(server) as (ask, _):
        assert server.metric("kept_row_bytes") > 0
        assert not ask({"time": 1}, keep_rows=False, **packed(2)).rows_kept
        assert "keeps 0 agents" in ask({"time": 2}, **packed(3)).error_message
    eventually(lambda: server.metric("kept_row_bytes") == 0, "the rows to be freed")


def test_all_streams_together_keep_an_eighth_of_the_memory_at_most():
    many = listed(1) | {"entities": [{"id": n, "kind": "k" * 200} for n in range(1500)]}
    with Server("--max-memory-bytes", 8 << 20) as server, talk(server, keep_rows=True) as late:
        with talk(server, keep_rows=True) as early:
            assert early(many).rows_kept
            reply = late(many)
            assert (reply.error_code, reply.rows_kept) == (0, False)
            assert 1 << 19 < server.metric("kept_row_bytes") <= 1 << 20
        eventually(lambda: late(many).rows_kept, "the other stream's rows to be freed")


@contextmanager
def proxy(server, *, is_old=False):
    """Its address, and the messages that it is sent. An old server knows no pose columns."""
    pb, messages = schema(), []

    def noted(requests):
        for request in requests:
            messages.append(pb.PerceiveStreamRequest.FromString(request))
            onward = pb.PerceiveStreamRequest.FromString(request)
            for field in ("keep_rows", "agent_poses", "entity_poses") if is_old else ():
                onward.ClearField(field)
            yield onward.SerializeToString()

    def carry(requests, context):
        context.send_initial_metadata(())
        with channel(server.address) as opened:
            try:
                yield from opened.stream_stream(PATH)(noted(requests), PATIENCE_S)
            except grpc.RpcError as error:
                context.abort(error.code(), error.details())

    methods = {"PerceiveStream": grpc.stream_stream_rpc_method_handler(carry)}
    handler = grpc.method_handlers_generic_handler("limen.v1.Perception", methods)
    front = grpc.server(ThreadPoolExecutor(4), [handler])
    port = front.add_insecure_port("127.0.0.1:0")
    front.start()
    try:
        yield f"127.0.0.1:{port}", messages
    finally:
        front.stop(0).wait()


def play(remote, local, ticks):
    for n in ticks:
        patrol.assert_same_tick(remote.perceive(**patrol.tick(n)), local.perceive(**patrol.tick(n)))
    assert remote.state == local.state


def times_listed(messages, table):
    return sorted({round(it.tick.time, 6) for it in messages if getattr(it.tick, table)})


def test_a_session_lists_a_table_only_when_more_than_its_poses_has_changed(server, engine):
    with proxy(server) as (address, messages):
        remote, local = limen.connect(address).session(), engine.session()
        play(remote, local, range(60, 65))
        play(remote, local, range(65, 75))
    # The carts' doors open at 7 s.
    assert times_listed(messages, "agents") == [6]
    assert times_listed(messages, "entities") == [6, 7]
    last = [it for it in messages if it.tick.time][-1]
    assert [field.name for field, _ in last.entity_poses.ListFields()] == ["count", "position"]
    assert last.entity_poses.ByteSize() < 25 * len(patrol.ENTITIES)


def test_a_session_sends_no_columns_to_a_server_that_does_not_know_them(server, engine):
    with proxy(server, is_old=True) as (address, messages):
        play(limen.connect(address).session(), engine.session(), range(8))
    assert len(times_listed(messages, "agents")) == 8
    assert not any(it.HasField("agent_poses") or it.HasField("entity_poses") for it in messages)


def test_a_session_goes_on_after_a_refused_tick_and_after_a_restart(engine):
    with Server() as server:
        remote, local = limen.connect(server.address).session(), engine.session()
        for n in range(30):
            if n % 7 == 3:
                with pytest.raises(limen.InvalidInput, match="time"):
                    remote.perceive(**patrol.tick(n + 50) | {"time": 0})
            if n % 10 == 9:
                server.kill()
                server.start()
            world = patrol.tick(n)
            patrol.assert_same_tick(remote.perceive(**world), local.perceive(**world))
        assert remote.state == local.state
