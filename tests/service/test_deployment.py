"""The image, the chart, the Compose file and HAProxy, each under its real tool."""

import json
import os
import secrets
import shutil
import signal
import ssl
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

import limen
from tests.service.harness import (
    PROTOCOLS,
    PROXY_FILES,
    SMALL,
    Server,
    call,
    certificate,
    eventually,
    fetch,
    free_port,
    haproxy,
    healthy,
    running,
)
from tests.support import EYE, ROOT, program

CHART = ROOT / "deploy/chart"
LEVELS = {
    "volume": {"persistentVolumeClaim": {"claimName": "levels"}},
    "files": [{"frame": "unreal", "path": "old keep.glb"}],
}
VALUES = {
    "token": {"auth": {"token": "a: b"}},
    "open": {"auth": {"disabled": True}, "autoscaling": {"enabled": False}},
    "full": {
        "auth": {"existingSecret": "tokens"},
        "tlsSecret": "tls",
        "scenes": LEVELS,
        "cacheVolume": {"emptyDir": {}},
        "env": {"LIMEN_MAX_MESSAGE_ROWS": 1_000_000},
        "service": {"type": "LoadBalancer"},
    },
}


def output(*command, **options):
    ended = subprocess.run(command, capture_output=True, text=True, **options)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


def test_haproxy_spreads_the_calls_of_one_connection_and_serves_every_protocol():
    with Server() as a, Server() as b, Server() as c, haproxy([a, b, c]) as address:
        engine = limen.connect(address, retries=0)
        for _ in range(60):
            engine.line_of_sight(EYE, EYE)
        assert min(replica.metric("calls_total") for replica in (a, b, c)) >= 10
        for protocol in PROTOCOLS:
            assert call(address, protocol, "See", SMALL).code == "OK"
            assert (
                call(address, protocol, "See", {"frame": 1, "agents": [{}, {}]}).code
                == "INVALID_ARGUMENT"
            )
        assert fetch(address, "GET", "/metrics")[0].status == 404


def test_haproxy_serves_tls_from_the_files_that_the_chart_mounts(tmp_path):
    ca = certificate(tmp_path, "ca")
    chain, key = certificate(tmp_path, "tls", ca)
    key.rename(tmp_path / "tls.crt.key")
    trusting = ssl.create_default_context(cafile=ca[0])
    with Server() as server, haproxy([server], trusting, LIMEN_PROXY_CERTIFICATE=chain) as address:
        assert limen.connect(address, ca=ca[0]).line_of_sight(EYE, EYE).all()


def test_haproxy_accepts_the_backend_that_finds_replicas_by_name():
    variables = {"LIMEN_PROXY_LISTEN": "127.0.0.1:50051", "LIMEN_REPLICAS": "localhost:50051"}
    files = "-f", PROXY_FILES / "haproxy.cfg", "-f", PROXY_FILES / "replicas.cfg"
    output(program("haproxy"), "-c", "-dW", *files, env=os.environ | variables)


def test_the_compose_file_is_valid_and_its_paths_exist():
    command = program("docker-compose"), "--file", ROOT / "deploy/compose.yaml", "config"
    described = output(*command, "--format", "json", env=os.environ | {"LIMEN_TOKEN": "x"})
    replica, proxy = (json.loads(described)["services"][name] for name in ("replica", "proxy"))
    assert Path(replica["build"]["context"], replica["build"]["dockerfile"]).is_file()
    assert Path(proxy["volumes"][0]["source"]) == PROXY_FILES


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The environment in which kubectl and helm reach a real API server. It has no nodes."""
    folder, token = tmp_path_factory.mktemp("cluster"), secrets.token_hex()
    etcd, peers, address = (f"127.0.0.1:{free_port()}" for _ in range(3))
    ca = certificate(folder, "ca")
    chain, key = certificate(folder, "apiserver", ca)
    (folder / "tokens").write_text(f"{token},admin,1,system:masters\n")
    store = [program("etcd"), f"--data-dir={folder}/etcd", "--unsafe-no-fsync"]
    store += [f"--{it}-client-urls=http://{etcd}" for it in ("listen", "advertise")]
    store += [f"--{it}-peer-urls=http://{peers}" for it in ("listen", "initial-advertise")]
    store += [f"--initial-cluster=default=http://{peers}"]
    flags = {
        "etcd-servers": f"http://{etcd}",
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "secure-port": address.split(":")[1],
        "endpoint-reconciler-type": "none",
        "service-cluster-ip-range": "10.0.0.0/24",
        "tls-cert-file": chain,
        "tls-private-key-file": key,
        "token-auth-file": folder / "tokens",
        "service-account-issuer": f"https://{address}",
        "service-account-key-file": key,
        "service-account-signing-key-file": key,
    }
    apiserver = [program("kube-apiserver"), *(f"--{name}={it}" for name, it in flags.items())]
    config = {
        "clusters": [
            {
                "name": "it",
                "cluster": {"server": f"https://{address}", "certificate-authority": str(ca[0])},
            }
        ],
        "users": [{"name": "it", "user": {"token": token}}],
        "contexts": [
            {"name": "it", "context": {"cluster": "it", "user": "it", "namespace": "game"}}
        ],
        "current-context": "it",
    }
    (folder / "config").write_text(json.dumps(config))
    environment = {"PATH": os.environ["PATH"], "HOME": folder, "KUBECONFIG": folder / "config"}
    with ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("w"))
        for command in (store, apiserver):
            stack.enter_context(running(command, stdout=log, stderr=log, env=environment))
        asking = {"authorization": f"Bearer {token}"}
        trusting = ssl.create_default_context(cafile=ca[0])
        eventually(lambda: healthy(address, "/readyz", headers=asking, tls=trusting), "the cluster")
        output(program("kubectl"), "create", "namespace", "game", env=environment)
        strictest = "pod-security.kubernetes.io/warn=restricted"
        output("kubectl", "label", "namespace", "game", strictest, env=environment)
        yield environment


def helm(cluster, action, name, values):
    command = [program("helm"), action, name, CHART, "--set", "image=limen:test", "--values", "-"]
    options = {"input": json.dumps(values), "env": cluster, "capture_output": True, "text": True}
    return subprocess.run(command, **options)


@pytest.mark.parametrize("name", VALUES)
def test_an_api_server_takes_the_chart_without_a_warning(cluster, name):
    rendered = helm(cluster, "template", name, VALUES[name])
    assert rendered.returncode == 0, rendered.stderr
    strictly = "--dry-run=server", "--validate=strict", "--warnings-as-errors"
    output("kubectl", "apply", *strictly, "--filename", "-", input=rendered.stdout, env=cluster)


def test_the_installed_chart_holds_together(cluster, tmp_path):
    installed = helm(cluster, "install", "limen", VALUES["full"])
    assert installed.returncode == 0, installed.stderr
    kinds = "deployments,services,hpa,pdb"
    found = json.loads(output("kubectl", "get", kinds, "--output", "json", env=cluster))["items"]
    specs = {(it["kind"], it["metadata"]["name"]): it["spec"] for it in found}
    replica, proxy = (
        specs["Deployment", f"limen-{it}"]["template"] for it in ("replicas", "proxy")
    )
    for pod, service, budget in ((replica, "limen-replicas", "replica"), (proxy, "limen", "proxy")):
        assert specs["Service", service]["selector"] == pod["metadata"]["labels"]
        guarded = specs["PodDisruptionBudget", f"limen-{budget}"]["selector"]["matchLabels"]
        assert guarded == pod["metadata"]["labels"]
    scaled = specs["HorizontalPodAutoscaler", "limen-replicas"]["scaleTargetRef"]
    assert (scaled["kind"], scaled["name"]) in specs

    # The pod's own arguments and variables start a server, with its volumes in a folder.
    (container,) = replica["spec"]["containers"]
    for name, text in (("secret/tokens", "t"), ("scenes/old keep.glb", "v 0 0 0\nf 1 1 1")):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    flags = [flag.replace("=/", f"={tmp_path}/") for flag in container["args"]]
    with Server(*flags, **{it["name"]: it["value"] for it in container["env"]}) as server:
        assert "built a scene" in server.log
        assert (tmp_path / "cache").is_dir()
        assert call(server.address, "grpc", "See", SMALL).code == "UNAUTHENTICATED"


def test_the_chart_will_not_install_an_open_server_by_accident(cluster):
    assert "set one of auth." in helm(cluster, "template", "limen", {}).stderr


def test_the_image_serves_as_a_user_other_than_root(tmp_path):
    """The last stage of the Containerfile, around the binary of the development profile."""
    storage = "--root", tmp_path / "images", "--runroot", tmp_path / "run", "--storage-driver=vfs"
    buildah = program("buildah"), *storage
    output("cargo", "build", "--locked", "--workspace", "--bin", "limen-server", cwd=ROOT)
    binary = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"), "debug/limen-server")
    output(ROOT / "deploy/gather.sh", binary, tmp_path / "build/root-folder")
    recipe = (ROOT / "deploy/Containerfile").read_text()
    (tmp_path / "build/Containerfile").write_text(recipe[recipe.index("FROM scratch") :])
    stage = f"--build-context=build={tmp_path}/build"
    output(*buildah, "build", "--isolation=chroot", stage, "--tag=limen", tmp_path / "build")
    container = output(*buildah, "from", "--pull-never", "localhost/limen").strip()
    config = json.loads(output(*buildah, "inspect", container))["OCIv1"]["config"]
    command = [*buildah, "run", "--isolation=chroot", "--env=LIMEN_LISTEN=127.0.0.1:0", container]
    with running([*command, *config["Entrypoint"]], stdout=subprocess.PIPE, text=True) as run:
        address = run.stdout.readline().split()[-1]
        server = last_descendant(run.pid)
        try:
            assert call(address, "grpc", "See", SMALL).code == "OK"
            assert "\nUid:\t65532\t" in Path(f"/proc/{server}/status").read_text()
        finally:
            os.kill(server, signal.SIGTERM)
        assert run.wait(60) == 0
    shutil.rmtree(tmp_path / "images", ignore_errors=True)


def last_descendant(process):
    children = "".join(it.read_text() for it in Path(f"/proc/{process}/task").glob("*/children"))
    return last_descendant(int(children.split()[0])) if children else process


def test_the_image_is_built_from_every_crate_of_the_workspace():
    """Cargo refuses a workspace that lacks a member, whichever one it is asked to build."""
    workspace = json.loads(output("cargo", "metadata", "--no-deps", "--format-version=1", cwd=ROOT))
    crates = {Path(it["manifest_path"]).relative_to(ROOT).parts[0] for it in workspace["packages"]}
    assert {f"!{it}" for it in crates} <= set((ROOT / ".dockerignore").read_text().split())
