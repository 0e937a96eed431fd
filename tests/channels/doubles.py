"""Stand-ins for the chat services, on loopback. Each enforces the limits its service documents.

A double plays both sides: it builds the requests the service would send, and serves its API.
"""

import base64
import hashlib
import hmac
import json
import re
import secrets
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from html import unescape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import urlencode

import httpx
import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from standardwebhooks import Webhook

_ids = count(1000)


@dataclass
class Call:
    method: str
    path: str
    headers: dict
    body: bytes
    at: float = field(default_factory=time.monotonic)

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Message:
    """What a reader of the thread sees."""

    id: str
    thread: str
    text: str
    buttons: dict
    edits: int = 0


@dataclass
class Event:
    """A request from the service."""

    headers: dict
    body: bytes

    def to(self, url):
        return httpx.post(
            url, headers=self.headers, content=self.body, trust_env=False, verify=False
        )


class Endpoint:
    """An HTTP server that records its calls. `script` holds answers that come before its own."""

    def __init__(self):
        self.calls, self.script = [], []
        self.awake = threading.Event()
        self.awake.set()
        endpoint = self

        class Handler(BaseHTTPRequestHandler):
            def serve(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                call = Call(self.command, self.path, headers, body)
                endpoint.calls.append(call)
                endpoint.awake.wait()
                answer = endpoint.script.pop(0) if endpoint.script else endpoint.answer(call)
                status, reply, extra = (*answer, {})[:3]
                self.send_response(status)
                for name, value in {"Content-Type": "application/json", **extra}.items():
                    self.send_header(name, value)
                encoded = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
                with suppress(ConnectionError):  # the caller has given up
                    self.end_headers()
                    self.wfile.write(encoded)

            do_GET = do_POST = do_PATCH = serve

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.awake.set()
        self._server.shutdown()
        self._server.server_close()

    def answer(self, call):
        return 200, {}


class Chat(Endpoint):
    """People and threads are small numbers, which each double dresses as its service would."""

    def __init__(self):
        super().__init__()
        self.messages = []

    def __repr__(self):
        return f"{self.provider} showing {[(m.thread, m.text[:200]) for m in self.messages]}"

    @classmethod
    def identity(cls, person):
        return {"provider": cls.provider, "id": str(person)}

    def find(self, text):
        return [message for message in self.messages if text in message.text.replace("\u2060", "")]

    def _add(self, thread, text, buttons, id=None):
        self.messages.append(Message(id or str(next(_ids)), str(thread), text, buttons))
        return self.messages[-1].id

    def _replace(self, id, text, buttons):
        (message,) = (message for message in self.messages if message.id == str(id))
        message.text, message.buttons = text, buttons
        message.edits += 1


def _units(text):
    return len(text.encode("utf-16-le")) // 2


class Slack(Chat):
    provider = "slack"
    throttled = (429, {"ok": False, "error": "ratelimited"}, {"Retry-After": "1"})
    forbidden = (200, {"ok": False, "error": "not_in_channel"})

    @property
    def config(self):
        return {"signing_secret": "s3cret-sign", "bot_token": "xoxb-s3cret", "api_url": self.url}

    @classmethod
    def identity(cls, person):
        return {"provider": "slack", "id": f"T1/U{person}"}

    @staticmethod
    def room(number):
        return f"C{number}"

    def say(self, person, text, thread=1, room=1, **changes):
        event = {
            "type": "app_mention",
            "channel": self.room(room),
            "user": f"U{person}",
            "ts": f"1700000000.{next(_ids):06}",
            "thread_ts": f"{thread}.0",
            "text": f"<@UBOT> {text}",
        }
        return self.event({**event, **changes})

    def event(self, event):
        envelope = {
            "type": "event_callback",
            "team_id": "T1",
            "event_id": f"Ev{next(_ids)}",
            "authorizations": [{"user_id": "UBOT", "is_bot": True}],
            "event": event,
        }
        return self.sign(json.dumps(envelope).encode())

    def click(self, person, message, label, room=1):
        payload = {
            "type": "block_actions",
            "team": {"id": "T1"},
            "user": {"id": f"U{person}", "team_id": "T1"},
            "channel": {"id": self.room(room)},
            "message": {"ts": message.id, "thread_ts": f"{message.thread}.0"},
            "actions": [{"value": message.buttons[label], "action_ts": f"1.{next(_ids)}"}],
        }
        form = urlencode({"payload": json.dumps(payload)}).encode()
        return self.sign(form, "application/x-www-form-urlencoded")

    def sign(self, body, content_type="application/json", age_s=0):
        at = str(int(time.time() - age_s))
        digest = hmac.new(b"s3cret-sign", b"v0:%s:%s" % (at.encode(), body), hashlib.sha256)
        headers = {
            "content-type": content_type,
            "x-slack-request-timestamp": at,
            "x-slack-signature": f"v0={digest.hexdigest()}",
        }
        return Event(headers, body)

    def answer(self, call):
        if call.headers["authorization"] != "Bearer xoxb-s3cret":
            return 200, {"ok": False, "error": "invalid_auth"}
        if call.path == "/auth.test":
            return 200, {"ok": True, "user": "outrider", "user_id": "UBOT"}
        body = call.json
        texts = [block["text"]["text"] for block in body["blocks"] if block["type"] == "section"]
        buttons = [button for block in body["blocks"] for button in block.get("elements", ())]
        if _units(body["text"]) > 4000:
            return 200, {"ok": False, "error": "msg_too_long"}
        if (
            not all(0 < _units(text) <= 3000 for text in texts)
            or not all(0 < _units(button["text"]["text"]) <= 75 for button in buttons)
            or len(buttons) > 25
        ):
            return 200, {"ok": False, "error": "invalid_blocks"}
        shown = unescape("\n".join(texts)), {b["text"]["text"]: b["value"] for b in buttons}
        if call.path == "/chat.update":
            self._replace(body["ts"], *shown)
            return 200, {"ok": True}
        return 200, {"ok": True, "ts": self._add(body["thread_ts"].removesuffix(".0"), *shown)}


class Telegram(Chat):
    provider = "telegram"
    throttled = (429, {"ok": False, "description": "Too Many", "parameters": {"retry_after": 1}})
    forbidden = (403, {"ok": False, "description": "Forbidden: bot was blocked by the user"})
    secret_token = "s3cret-token"

    @property
    def config(self):
        return {
            "bot_token": "42:s3cret",
            "bot_username": "outrider_bot",
            "secret_token": "s3cret-token",
            "api_url": self.url,
        }

    @staticmethod
    def room(number):
        return str(-number)

    def say(self, person, text, thread=1, room=1, **changes):
        message = {
            **self._topic(thread, room),
            "message_id": next(_ids),
            "from": {"id": person, "is_bot": False},
            "text": f"@outrider_bot {text}",
        }
        return self.update(message={**message, **changes})

    def click(self, person, message, label, room=1):
        query = {
            "id": str(next(_ids)),
            "from": {"id": person, "is_bot": False},
            "message": {**self._topic(int(message.thread), room), "message_id": int(message.id)},
            "data": message.buttons[label],
        }
        return self.update(callback_query=query)

    def _topic(self, thread, room):
        chat = {"id": -room, "type": "supergroup"}
        return {"chat": chat, "is_topic_message": True, "message_thread_id": thread}

    def update(self, **update):
        body = json.dumps({"update_id": next(_ids), **update}).encode()
        return Event({"x-telegram-bot-api-secret-token": self.secret_token}, body)

    def answer(self, call):
        token, method = call.path.removeprefix("/bot").split("/")
        body = call.json
        if token != "42:s3cret":
            return 401, {"ok": False, "description": "Unauthorized"}
        if method == "getMe":
            return 200, {"ok": True, "result": {"id": 42, "username": "outrider_bot"}}
        if method == "setWebhook":
            self.webhook_url, self.secret_token = body["url"], body["secret_token"]
            return 200, {"ok": True, "result": True}
        keyboard = body["reply_markup"]["inline_keyboard"]
        buttons = {key["text"]: key["callback_data"] for row in keyboard for key in row}
        if not body["text"].strip() or _units(body["text"]) > 4096:
            return 400, {"ok": False, "description": "Bad Request: message is empty or too long"}
        if not all(0 < len(data.encode()) <= 64 for data in buttons.values()):
            return 400, {"ok": False, "description": "Bad Request: BUTTON_DATA_INVALID"}
        if method == "sendMessage":
            id = self._add(body.get("message_thread_id"), body["text"], buttons)
        else:
            id = str(body["message_id"])
            if any((m.id, m.text, m.buttons) == (id, body["text"], buttons) for m in self.messages):
                return 400, {"ok": False, "description": "Bad Request: message is not modified"}
            self._replace(id, body["text"], buttons)
        return 200, {"ok": True, "result": {"message_id": int(id), "chat": {"id": body["chat_id"]}}}


@cache
def app_key():
    return rsa.generate_private_key(65537, 2048)


def pem(key):
    encoding, layout = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
    return key.private_bytes(encoding, layout, serialization.NoEncryption()).decode()


class GitHub(Chat):
    provider = "github"
    throttled = (403, {"message": "You have exceeded a secondary rate limit"}, {"Retry-After": "1"})
    forbidden = (403, {"message": "Resource not accessible by integration"})

    @property
    def config(self):
        return {
            "app_id": 7,
            "app_slug": "outrider",
            "private_key": pem(app_key()),
            "webhook_secret": "s3cret-hook",
            "api_url": self.url,
        }

    @staticmethod
    def room(number):
        return f"acme/repo{number}"

    def say(self, person, text, thread=1, room=1, action="created", on_diff=False, **changes):
        comment = {
            "id": next(_ids),
            "body": f"@outrider {text}",
            "user": {"id": person, "login": f"login{person}", "type": "User"},
            "created_at": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            "html_url": f"https://github.example/{self.room(room)}/issues/{thread}",
        }
        event = {
            "action": action,
            "comment": {**comment, **changes},
            "pull_request" if on_diff else "issue": {"number": thread},
            "repository": {"id": room, "full_name": self.room(room)},
            "installation": {"id": 9},
        }
        body = json.dumps(event).encode()
        signature = hmac.new(b"s3cret-hook", body, hashlib.sha256).hexdigest()
        headers = {
            "x-github-event": "pull_request_review_comment" if on_diff else "issue_comment",
            "x-github-delivery": secrets.token_hex(8),
            "x-hub-signature-256": f"sha256={signature}",
        }
        return Event(headers, body)

    def click(self, person, message, label, room=1):
        return self.say(person, "", int(message.thread), room, body=message.buttons[label])

    def answer(self, call):
        credential = call.headers["authorization"].split()[1]
        if call.path.startswith("/app"):
            try:
                jwt.decode(credential, app_key().public_key(), ["RS256"], issuer="7")
            except jwt.InvalidTokenError:
                return 401, {"message": "A JSON web token could not be decoded"}
            return (200, {"slug": "outrider"}) if call.path == "/app" else (201, {"token": "ghs_1"})
        if credential != "ghs_1":
            return 401, {"message": "Bad credentials"}
        text = call.json["body"]
        if len(text) > 65_536:
            return 422, {"message": "Body is too long (maximum is 65536 characters)"}
        buttons = dict(re.findall(r"^- (.+): `(/.+)`$", text, re.MULTILINE))
        number = re.search(r"/(\d+)", call.path)[1]
        if call.method == "PATCH":
            self._replace(number, text, buttons)
            return 200, {"id": int(number)}
        return 201, {"id": int(self._add(number, text, buttons))}


class Bridge(Chat):
    provider = "webhook"
    throttled = (429, {}, {"Retry-After": "1"})
    forbidden = (403, {})
    secret = "whsec_" + base64.b64encode(b"s3cret" * 5).decode()

    @property
    def config(self):
        return {"secret": self.secret, "api_url": self.url}

    @staticmethod
    def room(number):
        return f"room{number}"

    def say(self, person, text, thread=1, room=1, type="message"):
        data = {"thread": str(thread), "room": self.room(room), "user": str(person), "text": text}
        body, id, now = json.dumps({"type": type, "data": data}), str(next(_ids)), datetime.now(UTC)
        headers = {
            "webhook-id": id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Webhook(self.secret).sign(id, now, body),
        }
        return Event(headers, body.encode())

    def click(self, person, message, label, room=1):
        return self.say(person, message.buttons[label], message.thread, room, type="click")

    def answer(self, call):
        event = Webhook(self.secret).verify(call.body, call.headers)
        data = event["data"]
        if event["type"] == "ping":
            return 200, {}
        if len(call.body) > 20_000:
            return 413, {}
        text = "\n".join(filter(None, (data["headline"], data["quote"])))
        buttons = {choice["label"]: choice["command"] for choice in data["choices"]}
        if event["type"] == "reply.created":
            self._add(data["thread"], text, buttons, data["message"])
        else:
            self._replace(data["message"], text, buttons)
        return 200, {}


CHATS = [Slack, Telegram, GitHub, Bridge]
