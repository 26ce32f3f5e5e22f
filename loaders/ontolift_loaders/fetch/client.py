"""HTTP downloads that retry, resume, and never show an API key.

The key travels in the address. This uses urllib because, unlike requests and httpx, it logs no
addresses.
"""

import logging
import ssl
import time
from collections.abc import Callable
from dataclasses import dataclass
from http.client import HTTPException, HTTPResponse, responses
from typing import IO
from urllib.error import HTTPError
from urllib.parse import quote_plus, urlsplit
from urllib.request import Request, build_opener

from ontolift_loaders.errors import OntoliftError

log = logging.getLogger(__name__)

PAUSES = (1, 2, 4, 8)
"""Seconds before each new attempt."""
TIMEOUT = 60

OnBytes = Callable[[str, int, int | None], None]
"""Is told a file's name, the bytes received and the bytes expected."""

_PASSING_STATUSES = {408, 416, 429, 500, 502, 503, 504}
_LOOPBACK = {"127.0.0.1", "::1", "localhost"}


class FetchError(OntoliftError):
    """A download that failed."""


class UnavailableError(FetchError):
    """The server works, but does not give this file. `status` is 200 for the wrong content."""

    def __init__(self, message: str, status: int = 200) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True, slots=True)
class _Failure:
    """Stands in for an exception, whose text and causes may hold the key."""

    reason: str
    status: int | None = None
    may_pass: bool = True


@dataclass(slots=True)
class _Transfer:
    name: str
    file: IO[bytes]
    version: str | None = None
    """The server's mark for this content, without which a transfer cannot be resumed."""


@dataclass(frozen=True, slots=True)
class Client:
    mirror: str | None = None
    """A server to ask instead of the publishers. It has the same paths."""
    progress: OnBytes | None = None

    def download(self, url: str, name: str, file: IO[bytes], api_key: str | None = None) -> None:
        address = self._address(url, api_key)
        host = urlsplit(address).hostname
        transfer = _Transfer(name, file)
        pauses, furthest = list(PAUSES), 0
        while failure := self._attempt(address, transfer):
            reason = _without(api_key, failure.reason)
            if transfer.version and file.tell() > furthest:  # A long download may break often.
                pauses, furthest = list(PAUSES), file.tell()
            if failure.status and not failure.may_pass:
                raise UnavailableError(f"{host} answered {reason} for {name}.", failure.status)
            if not failure.may_pass or not pauses:
                raise FetchError(
                    f"Could not download {name} from {host}: {reason}. "
                    "Check the connection and any proxy, or try again later."
                )
            log.info("%s: %s. Trying again.", name, reason)
            time.sleep(pauses.pop(0))

    def _address(self, url: str, api_key: str | None) -> str:
        if self.mirror:
            if not self.mirror.startswith(("http://", "https://")):
                raise FetchError("A mirror's address begins with https:// or http://.")
            url = self.mirror.rstrip("/") + urlsplit(url)._replace(scheme="", netloc="").geturl()
        if api_key is None:
            return url
        if not url.startswith("https://") and urlsplit(url).hostname not in _LOOPBACK:
            raise FetchError("The API key is not sent unencrypted. Use an https:// mirror.")
        return f"{url}&apiKey={quote_plus(api_key)}"

    def _attempt(self, address: str, transfer: _Transfer) -> _Failure | None:
        headers = {"User-Agent": "ontolift"}
        if transfer.version:
            headers |= {"Range": f"bytes={transfer.file.tell()}-", "If-Range": transfer.version}
        try:
            response = build_opener().open(Request(address, headers=headers), timeout=TIMEOUT)
        except HTTPError as error:
            error.close()
            if error.code == 416:  # The range is refused, so start again.
                transfer.version = None
            status = f"{error.code} {responses.get(error.code, '')}".strip()
            return _Failure(status, error.code, error.code in _PASSING_STATUSES)
        except OSError as error:
            cause = getattr(error, "reason", error)
            return _Failure(
                str(cause), may_pass=not isinstance(cause, ssl.SSLCertVerificationError)
            )
        except (HTTPException, ValueError):
            return _Failure("the address or the server's answer is not valid HTTP")
        with response:
            return self._receive(response, transfer)

    def _receive(self, response: HTTPResponse, transfer: _Transfer) -> _Failure | None:
        file, broken = transfer.file, _Failure("the connection broke")
        if response.status != 206:
            file.seek(0)
            file.truncate()
            tag = response.headers.get("ETag", "")
            transfer.version = tag if tag.startswith('"') else response.headers["Last-Modified"]
        elif not response.headers.get("Content-Range", "").startswith(f"bytes {file.tell()}-"):
            transfer.version = None
            return broken
        total = None if response.length is None else file.tell() + response.length
        while True:
            try:
                block = response.read1(2**20)
            except (OSError, HTTPException):
                return broken
            if not block:
                return None if total in (None, file.tell()) else broken
            file.write(block)
            if self.progress:
                self.progress(transfer.name, file.tell(), total)


def _without(api_key: str | None, text: str) -> str:
    return text.replace(quote_plus(api_key), "***").replace(api_key, "***") if api_key else text
