"""As much of Telegram's Bot API as a bot needs to read and answer messages, on loopback."""

import itertools
import json
import queue
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

from tests.support.scripted_model import loopback

_BOT = {"id": 1, "is_bot": True, "first_name": "Claw", "username": "claw_bot"}


@contextmanager
def telegram():
    """Gives its `url`, `send(sender, text, group)`, and the bot's `replies`."""
    updates, replies, numbers = queue.Queue(), [], itertools.count(1)

    def message(author, chat_id, text):
        chat = {"id": chat_id, **({"type": "private"} if chat_id > 0 else {"type": "group", "title": "Friends"})}
        return {"message_id": next(numbers), "date": int(time.time()), "from": author, "chat": chat, "text": text}

    def send(sender, text, group=None):
        author = {"id": sender, "is_bot": False, "first_name": f"Person {sender}"}
        updates.put({"update_id": next(numbers), "message": message(author, group or sender, text)})

    def answer(method, asked):
        if method == "getUpdates":
            with suppress(queue.Empty):
                return [updates.get(timeout=1)]
            return []
        if method == "sendMessage":
            replies.append(asked["text"])
            return message(_BOT, int(asked["chat_id"]), asked["text"])
        return {"getMe": _BOT, "getWebhookInfo": {"url": ""}}.get(method, True)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            body = json.dumps({"ok": True, "result": answer(self.path.rpartition("/")[2], asked)})
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body.encode())

        do_GET = do_POST  # noqa: N815

    with loopback(Handler) as url:
        yield SimpleNamespace(url=url, send=send, replies=replies)
