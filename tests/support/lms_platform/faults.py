"""Failures of the platform's services: at random, for a while, or once."""

import random
import socket
import threading
from collections import Counter, deque

from flask import Response, request

KINDS = (500, 502, 503, 429, "hang-up")


class Faults:
    def __init__(self):
        self.before = self.after = 0.0
        """The share of requests that fail before anything is stored, and of stored scores whose answer is lost."""
        self.is_down = False
        self.next_before, self.next_after = deque(), deque()
        """Failures for the next requests to the scores' address: each a status, `hang-up` or a response."""
        self.answering = threading.Event()
        """While it is clear, requests are taken and get no answer."""
        self.answering.set()
        self.on_stored = lambda score: None
        """Called between storing a score and answering."""
        self.counts = Counter()
        self.random = random.Random(0)

    def before_request(self, *, is_score):
        if not self.answering.is_set():
            self.counts["held"] += 1
            self.answering.wait(120)
        if self.is_down:
            return self._fail("before", 503)
        return self._maybe("before", self.before, self.next_before if is_score else ())

    def after_storing(self, score):
        self.on_stored(score)
        return self._maybe("after", self.after, self.next_after)

    def _maybe(self, when, share, planned):
        if planned:
            return self._fail(when, planned.popleft())
        return self._fail(when, self.random.choice(KINDS)) if self.random.random() < share else None

    def _fail(self, when, kind):
        self.counts[when] += 1
        if isinstance(kind, Response):
            return kind
        if kind == "hang-up":
            request.get_data()
            request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
            return Response(status=500)
        return Response(f"<html><body><h1>Error {kind}</h1></body></html>", kind)
