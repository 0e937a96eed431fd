"""One connection to one server. Calls made while a pipeline is out share the next one."""

import asyncio
import time
from collections.abc import Callable
from typing import Any

import hiredis
from prometheus_client import Histogram
from redis import ResponseError
from redis.asyncio import Connection

from routing.store import keys
from routing.store.topology import LINK_ERRORS

Command = tuple[str | bytes | int, ...]

_EXCHANGE_TIMEOUT_S = 5
_REPLICA_TIMEOUT_MS = 1000
_MAX_PIPELINE = 512

_pack: Callable[[Any], bytes] = hiredis.pack_command

ROUND_TRIP = Histogram(
    "outrider_redis_round_trip_seconds",
    "From sending a pipeline to Redis to its last reply.",
    buckets=(0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5),
)


class Lane:
    def __init__(self, connection: Connection, replicas: int) -> None:
        self._connection = connection
        self._replicas = replicas
        self._waiting: list[tuple[int, Command, asyncio.Future[Any]]] = []
        self._sender: asyncio.Task[None] | None = None

    def call(self, partition: int, command: Command) -> asyncio.Future[Any]:
        reply = asyncio.get_running_loop().create_future()
        self._waiting.append((partition, command, reply))
        if self._sender is None or self._sender.done():
            self._sender = asyncio.create_task(self._send_all())
        return reply

    async def close(self) -> None:
        if self._sender:
            await self._sender
        await self._connection.disconnect(nowait=True)

    async def _send_all(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:_MAX_PIPELINE], self._waiting[_MAX_PIPELINE:]
            try:
                results = await self._exchange(batch[0][0], [command for _, command, _ in batch])
            except LINK_ERRORS as error:
                await self._connection.disconnect(nowait=True)
                # Those behind would meet the same dead server; let them look for a live one.
                batch, self._waiting = batch + self._waiting, []
                results = [ConnectionError(str(error) or "Redis timed out") for _ in batch]
            for (_, _, reply), result in zip(batch, results, strict=True):
                if reply.cancelled():
                    continue
                if isinstance(result, Exception):
                    reply.set_exception(result)
                else:
                    reply.set_result(result)

    async def _exchange(self, partition: int, commands: list[Command]) -> list[Any]:
        asked = len(commands)
        if self._replicas:
            # WAIT covers only this connection's own writes. One more write stretches it over
            # everything this pipeline has read, so no offer goes out that a failover could undo.
            commands += [
                ("SET", keys.BARRIER(partition), 1, "PX", 1000),
                ("WAIT", self._replicas, _REPLICA_TIMEOUT_MS),
            ]
        started = time.perf_counter()
        async with asyncio.timeout(_EXCHANGE_TIMEOUT_S):
            packed = [_pack(command) for command in commands]
            await self._connection.send_packed_command(packed, check_health=False)
            results = [await self._read() for _ in commands]
        ROUND_TRIP.observe(time.perf_counter() - started)

        if self._replicas and not (isinstance(results[-1], int) and results[-1] >= self._replicas):
            raise ConnectionError(f"fewer than {self._replicas} replicas confirmed the write")
        return results[:asked]

    async def _read(self) -> Any:
        try:
            return await self._connection.read_response()
        except ResponseError as error:
            return error
