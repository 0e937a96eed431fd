"""A process's own port for `/metrics` and `/healthz`. It takes no key: keep it off the internet."""

import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, disable_created_metrics

from outrider.errors import ConfigurationError
from workers.observability.settings import ObservabilitySettings

__all__ = ["open_metrics_port"]

disable_created_metrics()  # type: ignore[no-untyped-call]  # a second series for every counter


def open_metrics_port(
    metrics: Callable[[], bytes], trouble: Callable[[], str | None] = lambda: None
) -> ThreadingHTTPServer | None:
    """Serve from a thread, which still answers when the process's own loop is stuck."""
    settings = ObservabilitySettings()
    if settings.metrics_port is None:
        return None

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                self._reply(200, metrics())
            elif path == "/healthz":
                reason = trouble()
                self._reply(503 if reason else 200, f"{reason or 'ok'}\n".encode())
            else:
                self._reply(404, b"this port serves /metrics and /healthz\n")

        def _reply(self, status: int, body: bytes) -> None:
            self.send_response(status)
            self.send_header("Content-Type", CONTENT_TYPE_PLAIN_0_0_4)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """A probe every few seconds is not news."""

    try:
        server = ThreadingHTTPServer((settings.metrics_host, settings.metrics_port), Handler)
    except OSError as error:
        raise ConfigurationError(
            f"cannot listen on OUTRIDER_METRICS_PORT {settings.metrics_port}: {error.strerror}"
        ) from error
    threading.Thread(target=server.serve_forever, name="metrics-port", daemon=True).start()
    return server
