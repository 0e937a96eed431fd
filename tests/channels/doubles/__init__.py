"""Stand-ins for the chat services, on loopback. Each enforces the limits its service documents.

A double plays both sides: it builds the requests the service would send, and serves its API.
"""

from tests.channels.doubles.bridge import Bridge
from tests.channels.doubles.chat import Endpoint
from tests.channels.doubles.github import GitHub, app_key, pem
from tests.channels.doubles.slack import Slack
from tests.channels.doubles.telegram import Telegram

__all__ = ["CHATS", "Bridge", "Endpoint", "GitHub", "Slack", "Telegram", "app_key", "pem"]

CHATS = [Slack, Telegram, GitHub, Bridge]
