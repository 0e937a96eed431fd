"""A loopback TCP proxy whose links a test can break."""

import asyncio
import contextlib

from workers.local.ports import LOOPBACK, free_port


class Proxy:
    """`async with Proxy(port) as proxy`, then connect to `proxy.url` or `proxy.port`."""

    def __init__(self, target_port):
        self.target_port = target_port  # may be changed; new connections follow
        self.port = free_port()
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.delay_s = 0.0  # before each chunk is passed on, in either direction
        self.accepted = 0
        self._refusing = False
        self._links = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, LOOPBACK, self.port)
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.cut()
        await asyncio.gather(*(link.task for link in self._links))

    def cut(self):
        """Drop every link, and each new one until `restore`."""
        self._refusing = True
        for link in self._links:
            link.abort()

    def restore(self):
        self._refusing = False

    def half_open(self, *, to_server=True, to_client=True):
        """Existing links silently lose what is sent that way, a close included. New ones work."""
        for link in self._links:
            link.loses = {"to_server": to_server, "to_client": to_client}

    async def _serve(self, client_reader, client_writer):
        link = _Link(client_writer)
        self._links.add(link)
        try:
            if not self._refusing:
                reader, writer = await asyncio.open_connection(LOOPBACK, self.target_port)
                link.writers.append(writer)
                self.accepted += 1
                await asyncio.gather(
                    self._pump(link, "to_server", client_reader, writer),
                    self._pump(link, "to_client", reader, client_writer),
                )
        except OSError:
            pass  # the target is down, so the client is dropped
        finally:
            for writer in link.writers:
                writer.close()
            self._links.discard(link)

    async def _pump(self, link, direction, reader, writer):
        with contextlib.suppress(OSError):
            while chunk := await reader.read(65536):
                if self.delay_s:
                    await asyncio.sleep(self.delay_s)
                if not link.loses[direction]:
                    if writer.is_closing():  # uvloop would raise RuntimeError
                        break
                    writer.write(chunk)
                    await writer.drain()
        if not link.loses[direction]:
            writer.close()


class _Link:
    def __init__(self, client_writer):
        self.task = asyncio.current_task()
        self.writers = [client_writer]
        self.loses = {"to_server": False, "to_client": False}

    def abort(self):
        self.loses = {"to_server": False, "to_client": False}
        for writer in self.writers:
            writer.transport.abort()
