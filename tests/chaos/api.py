"""A light client that does what the manual asks: on no answer or a 503, ask any gateway again."""

import asyncio
import random

import aiohttp

_ANSWER_S = 4


class RefusedError(Exception):
    pass


class Api:
    def __init__(self, urls, surprises):
        self._urls, self._surprises = urls, surprises

    async def __aenter__(self):
        self._http = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
        return self

    async def __aexit__(self, *_):
        await self._http.close()

    async def call(self, key, method, path, body=None, *, once=None, patience_s=0, **query):
        headers = {"Authorization": f"Bearer {key}", **({"Idempotency-Key": once} if once else {})}
        timeout = aiohttp.ClientTimeout(_ANSWER_S + patience_s + query.get("wait", 0))
        while True:
            url = f"{random.choice(self._urls)}/v1{path}"
            try:
                async with self._http.request(
                    method, url, json=body, params=query, headers=headers, timeout=timeout
                ) as reply:
                    if reply.ok:
                        return await reply.json(content_type=None)
                    if reply.status != 503:
                        self._refused(method, path, reply.status, await reply.text())
            except (aiohttp.ClientError, TimeoutError):
                pass
            await asyncio.sleep(random.uniform(0.1, 0.5))

    async def items(self, key, path):
        after = {}
        while True:
            page = await self.call(key, "GET", path, patience_s=30, limit=500, **after)
            for item in page["items"]:
                yield item
            if "next" not in page:
                return
            after = {"after": page["next"]}

    def _refused(self, method, path, status, text):
        if status != 409:
            self._surprises.append(f"{method} {path} was answered {status}: {text}")
        raise RefusedError(text)
