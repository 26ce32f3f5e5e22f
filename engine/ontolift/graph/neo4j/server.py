"""A local Neo4j Community server, run from its jars.

There is no pid file to go stale. A running server is found among the user's own processes, by
the home and port on its command line.
"""

import contextlib
import logging
import os
import secrets
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil
from filelock import FileLock
from msgspec import Struct

from ontolift.graph.neo4j.runtime import java_command
from ontolift.graph.protocol import GraphError
from ontolift.paths import data_folder
from ontolift_loaders.errors import warn
from ontolift_loaders.io import replacing

log = logging.getLogger(__name__)

Home = str | Path | None
"""None stands for a folder in the user's data directory."""

HOST = "127.0.0.1"
DEFAULT_PORT = 7687
USERNAME = "neo4j"
START_SECONDS = 300
STOP_SECONDS = 120
HOME_FLAG = "-Dontolift.home="
PORT_FLAG = "-Dontolift.port="
SETTINGS = """\
# Written once by `ontolift neo4j start`. Changes apply at the next start.
server.memory.pagecache.size=1g
server.http.enabled=false
server.https.enabled=false
dbms.security.auth_enabled=true
dbms.usage_report.enabled=false
client.allow_telemetry=false
db.tx_log.preallocate=false
db.tx_log.rotation.retention_policy=keep_none
db.checkpoint.iops.limit=-1
# Do not idle for ten seconds before stopping, nor wait as long for a load's lock.
db.shutdown_transaction_end_timeout=0s
internal.db.transaction.shutdown_terminated_transaction_wait_timeout=0s
internal.dbms.bolt.netty_server_shutdown_quiet_period=0
# A full-text index is built faster in pieces that fit the processor's cache.
internal.dbms.index.lucene.population_ram_buffer_size=8
internal.dbms.index.lucene.merge_factor=10
# With its logs inside it, a database is one folder, which a bulk import can rename into place.
server.directories.transaction.logs.root=databases
"""


@dataclass(frozen=True, slots=True)
class Server:
    home: Path
    port: int
    process: psutil.Process

    @property
    def uri(self) -> str:
        return f"bolt://{HOST}:{self.port}"

    @property
    def password_file(self) -> Path:
        return self.home / "password"

    def is_alive(self) -> bool:
        with contextlib.suppress(psutil.NoSuchProcess):
            return self.process.is_running() and self.process.status() != psutil.STATUS_ZOMBIE
        return False

    def is_listening(self) -> bool:
        """Whether this very process, and no other, holds the port."""
        with contextlib.suppress(psutil.Error):
            return any(
                held.status == psutil.CONN_LISTEN and held.laddr == (HOST, self.port)
                for held in self.process.net_connections("tcp4")
            )
        return False


class Status(Struct, frozen=True, kw_only=True):
    """What `ontolift neo4j status` prints."""

    running: bool
    listening: bool = False
    """False while it is starting."""
    uri: str | None = None
    home: str | None = None
    pid: int | None = None
    username: str | None = None
    password_file: str | None = None


def start_neo4j(home: Home = None, port: int | None = None) -> Status:
    """Start a local server on loopback, fetching Neo4j the first time. Needs Java 17 or 21."""
    from ontolift.graph.neo4j.rehearsal import archive_classes

    server = start(resolve_home(home), port)
    archive_classes()
    return neo4j_status(server.home)


def stop_neo4j(home: Home = None, port: int | None = None) -> Status:
    """Stop the server in `home`, or else the one at `port`. Its data stays."""
    found = neo4j_status(home, port)
    if found.home and stop(Path(found.home)):
        log.info("Stopped Neo4j. Its data stays in %s", found.home)
    return Status(running=False, home=found.home)


def neo4j_status(home: Home = None, port: int | None = None) -> Status:
    """Whether a server runs in `home`, or else at `port`, and how to reach it."""
    folder = None if port and not home else resolve_home(home)
    server = running_in(folder) if folder else listening_on(port or DEFAULT_PORT)
    if server is None:
        return Status(running=False, home=str(folder) if folder else None)
    return Status(
        running=True,
        listening=server.is_listening(),
        uri=server.uri,
        home=str(server.home),
        pid=server.process.pid,
        username=USERNAME,
        password_file=str(server.password_file),
    )


def resolve_home(home: Home) -> Path:
    return Path(home or data_folder() / "neo4j").expanduser().resolve()


def running_in(home: Path) -> Server | None:
    home = resolve_home(home)
    return next((server for server in _servers() if server.home == home), None)


def listening_on(port: int) -> Server | None:
    return next((s for s in _servers() if s.port == port and s.is_listening()), None)


def start(home: Path, port: int | None = None, java_options: Sequence[str] = ()) -> Server:
    """Start the server in `home` unless it runs already, and wait until it accepts connections.

    Without `port`, it takes the one it last had, or 7687, or else a free one.
    """
    home = resolve_home(home)
    _claim(home)
    with _lock(home):
        server = running_in(home) or _launch(home, port, java_options)
        if port and port != server.port:
            raise GraphError(
                f"The server in {home} is already running at {server.uri}. "
                "Run `ontolift neo4j stop` before changing its port."
            )
        _await_listening(server)
        return server


def stop(home: Path) -> bool:
    """Stop the server in `home`, and say whether one was running."""
    home = resolve_home(home)
    if not running_in(home):
        return False
    with _lock(home), contextlib.suppress(psutil.NoSuchProcess):
        if server := running_in(home):
            server.process.terminate()
            deadline = time.monotonic() + STOP_SECONDS
            while server.is_alive():
                if time.monotonic() > deadline:
                    server.process.kill()  # Neo4j recovers from its transaction log.
                time.sleep(0.05)
    return True


def prepare(home: Path, text: str = SETTINGS) -> None:
    """Give `home` its settings, unless it has them."""
    settings = home / "conf" / "neo4j.conf"
    if not settings.exists():
        with replacing(settings) as partial:
            partial.write_text(text)


def run_admin(home: Path, arguments: Sequence[str]) -> None:
    """Run neo4j-admin in `home`. Arguments go in a private file, where `ps` cannot show them."""
    with tempfile.TemporaryDirectory(dir=home) as private:
        listing = Path(private, "arguments")
        listing.write_text("\n".join(["org.neo4j.cli.AdminTool", *arguments]))
        done = subprocess.run(
            [*java_command(), f"@{listing}"],
            cwd=home,
            env=os.environ | {"NEO4J_HOME": str(home), "NEO4J_CONF": str(home / "conf")},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
    if done.returncode:
        said = _complaint(done.stdout).replace(arguments[-1], "...")  # It can be the password.
        raise GraphError(f"neo4j-admin {' '.join(arguments[:2])} failed in {home}: {said}")


def _servers() -> Iterator[Server]:
    user = psutil.Process().username()
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(pid)
            match process.cmdline()[1:3]:
                case [home, port] if home.startswith(HOME_FLAG) and process.username() == user:
                    home, port = home.removeprefix(HOME_FLAG), port.removeprefix(PORT_FLAG)
                    yield Server(Path(home), int(port), process)


def _lock(home: Path) -> FileLock:
    return FileLock(home / "launcher.lock")


def _claim(home: Path) -> None:
    """Mark `home` as ours, unless that would put another program's files at risk."""
    marker = home / "ontolift-port"
    taken = [name for name in ("conf", "data", "logs", "password") if (home / name).exists()]
    if taken and not marker.exists():
        raise GraphError(
            f"{home / taken[0]} was not made by `ontolift neo4j start`. "
            "Give `home=` a new or empty folder."
        )
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    marker.touch()
    (home / "data").mkdir(mode=0o700, exist_ok=True)


def _launch(home: Path, requested_port: int | None, java_options: Sequence[str]) -> Server:
    port = _choose_port(home, requested_port)
    java, *options = java_command()
    log.info("Starting Neo4j in %s", home)
    prepare(home)
    _set_password(home)
    (home / "logs").mkdir(exist_ok=True)
    command = [
        *(java, f"{HOME_FLAG}{home}", f"{PORT_FLAG}{port}", *options, *java_options),
        "org.neo4j.server.CommunityEntryPoint",
        f"--home-dir={home}",
        f"--config-dir={home / 'conf'}",
        *("-c", f"server.bolt.listen_address={HOST}:{port}"),
        *("-c", f"server.bolt.advertised_address={HOST}:{port}"),
    ]
    with (home / "logs" / "console.log").open("wb") as console:
        process = psutil.Popen(
            command,
            cwd=home,
            stdin=subprocess.DEVNULL,
            stdout=console,
            stderr=console,
            start_new_session=True,
        )
    (home / "ontolift-port").write_text(str(port))
    return Server(home, port, process)


def _choose_port(home: Path, requested: int | None) -> int:
    last = (home / "ontolift-port").read_text().strip()
    wanted = requested or (int(last) if last.isdecimal() else DEFAULT_PORT)
    try:
        return try_port(wanted)
    except OSError as error:
        if requested:
            raise GraphError(
                f"Port {requested} is in use or not allowed. "
                "Give another with `port=`, or leave that out to get a free one."
            ) from error
    free = try_port(0)
    warn(f"Port {wanted} is in use by another program, so Neo4j takes port {free}.")
    return free


def try_port(port: int) -> int:
    with socket.create_server((HOST, port)) as probe:
        return int(probe.getsockname()[1])


def _set_password(home: Path) -> None:
    file = home / "password"
    if file.exists():
        return
    if (home / "data" / "databases" / "system").exists():
        raise GraphError(
            f"{file} is missing, and Neo4j cannot tell what it held. "
            "Put it back, or start afresh with another `home=`."
        )
    password = secrets.token_hex(16)
    run_admin(home, ["dbms", "set-initial-password", password])
    with replacing(file) as partial:
        partial.touch(mode=0o600)
        partial.write_text(password)


def _await_listening(server: Server) -> None:
    console = server.home / "logs" / "console.log"
    deadline = time.monotonic() + START_SECONDS
    while not server.is_listening():
        if not server.is_alive():
            said = _complaint(console.read_text(errors="replace"))
            raise GraphError(f"Neo4j stopped while starting: {said} (see {console})")
        if time.monotonic() > deadline:
            raise GraphError(
                f"Neo4j is still starting after {START_SECONDS} seconds (see {console}). "
                "Run `ontolift neo4j start` to wait longer."
            )
        time.sleep(0.05)


def _complaint(output: str) -> str:
    """The root cause in a Java program's output, or else its last line."""
    lines = [line for line in output.splitlines() if line.strip() and not line[0].isspace()]
    causes = [line for line in lines if "Caused by" in line or "ERROR" in line]
    return (causes or lines or ["no message"])[-1]
