"""What running Neo4j takes: a Java that it supports, and its jars."""

import logging
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from filelock import FileLock

from ontolift._support.checksums import digest
from ontolift.graph.protocol import GraphError
from ontolift.paths import cache_folder

log = logging.getLogger(__name__)

NEO4J_VERSION = "5.26.30"
JAVA_VERSIONS = (17, 21)
JAVA_FOLDERS = {
    "/usr/lib/jvm": "*",
    "/Library/Java/JavaVirtualMachines": "*/Contents/Home",
    "/opt/homebrew/opt": "openjdk*",
    "C:/Program Files": "*/jdk*",
}
OPENED_PACKAGES = ("java.io", "java.lang", "java.nio", "sun.nio.ch")
THRIFTY_COMPILER = (
    *("-XX:FreqInlineSize=100", "-XX:InlineSmallCode=1000", "-XX:MaxInlineLevel=8"),
    *("-XX:Tier4InvocationThreshold=150000", "-XX:Tier4MinInvocationThreshold=20000"),
    *("-XX:Tier4CompileThreshold=400000", "-XX:Tier4BackEdgeThreshold=1000000"),
)
"""Left to itself, the optimising compiler takes a third of a new server's time in a load."""


def java_command() -> list[str]:
    """The start of a command that runs one of Neo4j's main classes."""
    java = find_java()
    archive = class_archive(java)
    is_archived = archive.exists() and archive.stat().st_size
    return [
        java,
        *([f"-XX:SharedArchiveFile={archive}"] if is_archived else []),
        "-Xmx1g",
        "-Xms128m",
        "-XX:+UseParallelGC",
        *THRIFTY_COMPILER,
        "-XX:+ExitOnOutOfMemoryError",
        "-Dfile.encoding=UTF-8",
        "-Djava.net.preferIPv4Stack=true",
        *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED_PACKAGES),
        "-cp",
        str(fetch_jars() / "*"),
    ]


def class_archive(java: str) -> Path:
    """Where this Java keeps Neo4j's classes ready parsed. It checks for itself that they fit."""
    files = Path(java).resolve(), fetch_jars()
    version = digest([(str(file), file.stat().st_mtime_ns) for file in files])
    return files[1].with_name(f"classes-{version}.jsa")


def find_java() -> str:
    """The first supported Java in JAVA_HOME, on the PATH or where installers put it."""
    unsupported = {}
    for java in _installed_javas():
        version = _major_version(java)
        if version in JAVA_VERSIONS:
            return java
        if version:
            unsupported[version] = java
    found = ", ".join(f"Java {version} at {java}" for version, java in unsupported.items())
    raise GraphError(
        f"Neo4j needs Java 17 or 21; found {found or 'no Java'}. Install one (Debian or Ubuntu: "
        "`apt install openjdk-17-jre-headless`; macOS: `brew install openjdk@21`) or point "
        "JAVA_HOME at one. The embedded store, which is the default, needs no Java."
    )


def _installed_javas() -> Iterator[str]:
    homes = [Path(home)] if (home := os.environ.get("JAVA_HOME")) else []
    usual = [path for root, pattern in JAVA_FOLDERS.items() for path in Path(root).glob(pattern)]
    for folder in [*(h / "bin" for h in homes), None, *(h / "bin" for h in sorted(usual))]:
        if java := shutil.which("java", path=folder):
            yield java


def _major_version(java: str) -> int | None:
    banner = subprocess.run([java, "-version"], capture_output=True, text=True, errors="replace")
    match = re.search(r'version "(?:1\.)?(\d+)', banner.stderr)
    return int(match[1]) if match else None


def fetch_jars() -> Path:
    """The folder of Neo4j's jars. It gets its name only once all of them are there and whole."""
    jars = (cache_folder() / "neo4j").resolve() / NEO4J_VERSION
    if jars.is_dir():
        return jars
    jars.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{jars}.lock"):
        if jars.is_dir():
            return jars
        log.info("Fetching Neo4j %s (135 MB) from Maven Central into %s", NEO4J_VERSION, jars)
        scratch = Path(f"{jars}.partial")
        shutil.rmtree(scratch, ignore_errors=True)
        try:
            (scratch / "jars").mkdir(parents=True)
            for jar in _download(scratch / "repository"):
                _check(jar)
                jar.rename(scratch / "jars" / jar.name)
            (scratch / "jars").rename(jars)
        except (OSError, RuntimeError, SyntaxError, BadZipFile) as error:
            raise GraphError(
                f"Could not fetch Neo4j from Maven Central: {error}. "
                f"Check the network and the space in {jars.parent}, then try again."
            ) from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    return jars


def _download(repository: Path) -> list[Path]:
    from jgo.maven import MavenContext  # Slow to import, and needed once.

    maven = MavenContext(repo_cache=repository, timeout=60)
    neo4j = maven.create_dependency(f"org.neo4j:neo4j:{NEO4J_VERSION}")
    direct, transitive = maven.resolver.resolve([neo4j])
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(lambda needed: needed.artifact.resolve(), direct + transitive))


def _check(jar: Path) -> None:
    with ZipFile(jar) as archive:
        if archive.testzip():
            raise BadZipFile(f"{jar.name} arrived damaged")
