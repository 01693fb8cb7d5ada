"""What Canvas and Moodle share: the server, its key, its records, and the messages that it signs."""

import itertools
import secrets
import threading
from datetime import UTC, datetime, timedelta
from functools import cache
from urllib.parse import parse_qsl, urlsplit

import requests
from flask import Flask, abort, make_response, request
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet, RSAKey
from werkzeug.serving import WSGIRequestHandler, make_server

from tests.support.lms_platform import pages, registration, services
from tests.support.lms_platform.faults import Faults
from tests.support.lms_platform.records import (
    CLAIM,
    DEEP_LINKING,
    GRADE_SERVICE,
    MEMBER_SERVICE,
    MEMBERS,
    Course,
    Launch,
    Tool,
    User,
)

_sites = itertools.count()


@cache
def _key(number):
    """Making one takes a tenth of a second."""
    return RSAKey.generate_key(2048, {"use": "sig", "alg": "RS256"}, auto_kid=True)


class _Handler(WSGIRequestHandler):
    def log(self, *_):
        pass

    def date_time_string(self, timestamp=None):
        return super().date_time_string(self.server.date().timestamp())


class Platform:
    """Serves from a thread until its `with` block ends. `host` is a name of this machine; `tls` is an SSL context."""

    def __init__(self, host="localhost", tls=None):
        self.tools, self.users, self.courses, self.launches = {}, {}, {}, {}
        self.access_tokens, self.registration_tokens, self.used_nonces = {}, set(), set()
        self.numbers = itertools.count(2)
        self.faults = Faults()
        self.clock_ahead = self.date_header_ahead = timedelta(0)
        """Of this machine's clock; and of the platform's own, as a proxy before it may be."""
        self.lock = threading.RLock()
        self.answers = []
        """The endpoint and the status of each answer so far."""
        self.http = requests.Session()
        """Fetches a tool's keys. Set `verify` for a tool with a certificate of the test's."""
        self.http.trust_env, self.http.headers["Connection"] = False, "close"
        self._key_number = next(_sites) % 2 * 100  # Two platforms of one test have different keys.
        self._retired = []
        self.app = Flask(__name__)
        self._server = make_server("127.0.0.1", 0, self.app, threaded=True, request_handler=_Handler, ssl_context=tls)
        self._server.date = lambda: self.now() + self.date_header_ahead
        self._thread = threading.Thread(target=self._server.serve_forever, kwargs={"poll_interval": 0.01})
        self.url = f"{'https' if tls else 'http'}://{host}:{self._server.port}"
        self.auth_url, self.token_url, self.jwks_url = (self.url + self.PATHS[n] for n in ("auth", "token", "jwks"))
        for part in (pages, registration, services):
            part.add_routes(self)
        self.app.after_request(self._note)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.faults.answering.set()
        self._server.shutdown()
        self._thread.join()
        self._server.server_close()
        self.http.close()

    def _note(self, response):
        self.answers.append((request.endpoint, response.status_code))
        return response

    def now(self):
        return datetime.now(UTC) + self.clock_ahead

    def route(self, name, *methods):
        return self.app.route(self.PATHS[name], endpoint=name, methods=methods)

    def address(self, name, tool=None, **values):
        return self.url + self.app.url_map.bind("").build(name, values | self.service_query(tool))

    def stop(self, status, body):
        abort(make_response(body, status))

    # Keys

    @property
    def key(self):
        return _key(self._key_number)

    def key_set(self):
        return {"keys": [each.as_dict(private=False) for each in (*self._retired, self.key)]}

    def rotate_key(self, *, keep_old=True):
        self._retired = [self.key] if keep_old else []
        self._key_number += 1

    def sign(self, claims, key=None):
        key = key or self.key
        return jwt.encode({"alg": "RS256", "typ": "JWT", "kid": key.kid}, claims, key)

    def verified(self, tool, token):
        """The claims of a token that the tool signed and that is in date, or None."""
        try:
            keys = tool.jwks() if callable(tool.jwks) else self.http.get(tool.jwks, timeout=60).json()
            decoded = jwt.decode(token, KeySet.import_key_set(keys), algorithms=["RS256"])
            required = {name: {"essential": True} for name in ("iss", "aud", "iat", "exp")}
            jwt.JWTClaimsRegistry(now=int(self.now().timestamp()), leeway=60, **required).validate(decoded.claims)
        except (JoseError, ValueError, requests.RequestException):
            return None
        return decoded.claims if decoded.header.get("kid") else None

    # Records

    def register(self, login_url, launch_url, jwks, **details):
        """As an administrator does by hand."""
        number = next(self.numbers)
        details = {"picker_url": launch_url, "redirect_urls": [launch_url]} | details
        tool = Tool(number, self.new_client_id(number), login_url, launch_url=launch_url, jwks=jwks, **details)
        self.tools[tool.client_id] = tool
        return tool

    def add_user(self, name, email=None, *, sourced_id=None, login=None):
        user = User(self.new_id(), name, email, sourced_id, login or name.split()[0].lower())
        self.users[user.id] = user
        return user

    def add_course(self, title="Parallel programming", label="CS 149"):
        number = next(self.numbers)
        self.courses[number] = Course(self, number, self.context_id(number), title, label)
        return self.courses[number]

    def personal_data(self, tool, user):
        given, _, family = user.name.partition(" ")
        names = {"name": user.name, "given_name": given, "family_name": family} if tool.shares_name else {}
        return names | ({"email": user.email} if tool.shares_email and user.email else {})

    # Messages

    def launch(self, link, user):
        claims = {CLAIM + "resource_link": {"id": link.id, "title": link.title}}
        return self._message("LtiResourceLinkRequest", link.tool, link.course, user, link.url, claims, link)

    def picking(self, tool, course, user):
        """A Deep Linking request."""
        assert tool.picker_url, "The tool has registered no Deep Linking message."
        hint = secrets.token_hex(8)
        settings = self.deep_linking_settings(self.address("picked", hint=hint))
        claims = {DEEP_LINKING + "deep_linking_settings": settings}
        return self._message("LtiDeepLinkingRequest", tool, course, user, tool.picker_url, claims, hint=hint)

    def _message(self, kind, tool, course, user, target, claims, link=None, hint=None):
        assert tool.is_active, "An administrator has yet to activate the tool."
        now, hint = int(self.now().timestamp()), hint or secrets.token_hex(8)
        custom = tool.custom | (link.custom if link else {})
        claims |= self.personal_data(tool, user) | {
            "iss": self.issuer,
            "aud": tool.client_id,
            "sub": user.id,
            "iat": now,
            "exp": now + self.LAUNCH_SECONDS,
            CLAIM + "version": "1.3.0",
            CLAIM + "message_type": kind,
            CLAIM + "deployment_id": course.deployment_id(tool),
            CLAIM + "target_link_uri": target,
            CLAIM + "roles": self.launch_roles(course.members[user.id].role),
            CLAIM + "context": {"id": course.id, "label": course.label, "title": course.title},
            CLAIM + "tool_platform": {"guid": self.url, "name": "Example University", "product_family_code": self.NAME},
            CLAIM + "launch_presentation": {"document_target": "iframe", "locale": "en", "return_url": self.url},
            CLAIM + "custom": {name: self.variables(user).get(value, value) for name, value in custom.items()},
        }
        if grade_scopes := sorted(tool.scopes - {MEMBERS}):
            service = {"scope": grade_scopes, "lineitems": self.address("line_items", tool, course=course.number)}
            item = link and link.line_item
            claims[GRADE_SERVICE] = service | ({"lineitem": self.line_item_url(item)} if item else {})
        if MEMBERS in tool.scopes:
            members = self.address("members", tool, course=course.number)
            claims[MEMBER_SERVICE] = {"context_memberships_url": members, "service_versions": ["2.0"]}
        login = {
            "iss": self.issuer,
            "login_hint": user.id,
            "lti_message_hint": hint,
            "client_id": tool.client_id,
            "target_link_uri": target,
        }
        self.launches[hint] = launch = Launch(tool, course, user, login, claims)
        self.add_own_parts(launch)
        return launch

    def authorize(self, location):
        """Follows the tool's redirect without a browser. Returns the form that the browser would post to the tool."""
        assert location.startswith(f"{self.auth_url}?"), location
        return pages.authorize(self, dict(parse_qsl(urlsplit(location).query)))

    def line_item_url(self, item):
        return self.address("line_item", item.tool, course=item.course.number, item=item.id)

    # Pages for a browser. Each has the tool in a frame named `tool`.

    def launch_page(self, link, user, *, window=False):
        """With `window`, the tool takes the whole window."""
        return self.page_of(self.launch(link, user), window=window)

    def picker_page(self, tool, course, user):
        return self.page_of(self.picking(tool, course, user))

    def page_of(self, launch, *, window=False):
        return f"{self.url}/launch/{launch.login['lti_message_hint']}{'?window=1' if window else ''}"

    def registration_start(self):
        """The query with which the platform opens a tool's registration address."""
        self.registration_tokens.add(token := secrets.token_urlsafe())
        return {"openid_configuration": self.address("configuration"), "registration_token": token}

    def registration_page(self, tool_url):
        return self.url + self.app.url_map.bind("").build("registering", {"url": tool_url})
