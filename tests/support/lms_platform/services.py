"""What a tool calls: the key set, the token endpoint, Names and Roles, and Assignment and Grade Services."""

import json
import secrets
from datetime import timedelta

from flask import Response, request
from joserfc import jws
from joserfc.errors import JoseError

from tests.support.lms_platform.records import LINE_ITEMS, MEMBERS, READ_LINE_ITEMS, RESULTS, SCORE

_SERVICES = {"token", "members", "line_items", "line_item", "scores", "results"}
_TOKEN_SECONDS = 3600
_MEMBERS = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
_LINE_ITEM = "application/vnd.ims.lis.v2.lineitem+json"
_LINE_ITEMS = "application/vnd.ims.lis.v2.lineitemcontainer+json"
_RESULTS = "application/vnd.ims.lis.v2.resultcontainer+json"
_SCORE = "application/vnd.ims.lis.v1.score+json"


def _issue_token(lms, form):
    if form.get("grant_type") != "client_credentials":
        lms.stop(400, {"error": "unsupported_grant_type"})
    if form.get("client_assertion_type") != "urn:ietf:params:oauth:client-assertion-type:jwt-bearer":
        lms.stop(400, {"error": "invalid_request"})
    try:
        tool = lms.tools[json.loads(jws.extract_compact(form["client_assertion"].encode()).payload)["sub"]]
    except (KeyError, ValueError, JoseError):
        lms.stop(400, {"error": "invalid_client"})
    claims = (tool.is_active and lms.verified(tool, form["client_assertion"])) or {"aud": []}
    audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
    if not lms.token_audiences() & set(audiences) or not claims.get("jti") or claims["jti"] in lms.used_nonces:
        lms.stop(400, {"error": "invalid_client"})
    lms.used_nonces.add(claims["jti"])
    scopes = lms.granted(tool, set(form.get("scope", "").split())) or lms.stop(400, {"error": "invalid_scope"})
    token = secrets.token_urlsafe()
    lms.access_tokens[token] = (tool, scopes, lms.now() + timedelta(seconds=_TOKEN_SECONDS))
    return {"access_token": token, "token_type": "Bearer", "expires_in": _TOKEN_SECONDS, "scope": " ".join(scopes)}


def add_routes(lms):
    def caller(course, *scopes):
        """The tool, which must have one of the scopes, and the course."""
        tool, granted, until = lms.access_tokens.get(request.authorization and request.authorization.token, [None] * 3)
        if tool is None or until < lms.now() or not tool.is_active or not granted & set(scopes):
            lms.refuse(401, "Invalid access token, or insufficient permissions")
        if course not in lms.courses:
            lms.refuse(404, "The specified resource does not exist.")
        lms.check_call(tool, lms.courses[course])
        return tool, lms.courses[course]

    def line_item_of(course, item, *scopes):
        tool, course = caller(course, *scopes)
        found = course.line_items.get(item)
        return found if found and found.tool is tool else lms.refuse(404, "The specified resource does not exist.")

    def described(item):
        optional = {"resourceId": item.resource_id, "tag": item.tag, "resourceLinkId": item.link and item.link.id}
        fields = {"id": lms.line_item_url(item), "label": item.label, "scoreMaximum": item.maximum}
        return fields | {name: value for name, value in optional.items() if value}

    def paged(rows, media_type, wrap=list):
        rows, link = lms.page(rows)
        return Response(json.dumps(wrap(rows)), content_type=media_type, headers={"Link": link} if link else {})

    @lms.app.before_request
    def fail():
        return (
            lms.faults.before_request(is_score=request.endpoint == "scores") if request.endpoint in _SERVICES else None
        )

    @lms.route("jwks", "GET")
    def key_set():
        return lms.key_set()

    @lms.route("token", "POST")
    def token():
        return _issue_token(lms, request.form)

    @lms.route("members", "GET")
    def members(course):
        tool, course = caller(course, MEMBERS)
        context = {"id": course.id, "label": course.label, "title": course.title}
        rows = [row for each in course.members.values() if (row := lms.member(tool, each))]
        return paged(rows, _MEMBERS, lambda rows: {"id": request.url, "context": context, "members": rows})

    @lms.route("line_items", "GET", "POST")
    def line_items(course):
        if request.method == "POST":
            (tool, course), asked = caller(course, LINE_ITEMS), request.get_json()
            if request.mimetype != _LINE_ITEM or not asked.get("label") or not asked.get("scoreMaximum"):
                lms.refuse(400, "A line item needs its media type, a label and a scoreMaximum")
            link = next((each for each in course.links if each.id == asked.get("resourceLinkId")), None)
            details = {"resource_id": asked.get("resourceId"), "tag": asked.get("tag"), "link": link}
            item = course.add_line_item(tool, asked["label"], asked["scoreMaximum"], **details)
            return Response(json.dumps(described(item)), 201, content_type=_LINE_ITEM)
        tool, course = caller(course, LINE_ITEMS, READ_LINE_ITEMS)
        rows = [described(item) for item in course.line_items.values() if item.tool is tool]
        for parameter, name in (("resource_link_id", "resourceLinkId"), ("resource_id", "resourceId"), ("tag", "tag")):
            rows = [row for row in rows if request.args.get(parameter) in (None, row.get(name))]
        return paged(rows, _LINE_ITEMS)

    @lms.route("line_item", "GET")
    def line_item(course, item):
        found = line_item_of(course, item, LINE_ITEMS, READ_LINE_ITEMS)
        return Response(json.dumps(described(found)), content_type=_LINE_ITEM)

    @lms.route("scores", "POST")
    def scores(course, item):
        found = line_item_of(course, item, SCORE)
        if request.mimetype != _SCORE:
            lms.refuse(400, "Wrong media type")
        with lms.lock:
            answer = lms.store_score(found, request.get_json())
        return lms.faults.after_storing(request.get_json()) or answer

    @lms.route("results", "GET")
    def results(course, item):
        found, wanted = line_item_of(course, item, RESULTS), request.args.get("user_id")
        with lms.lock:
            cells = [(user, cell) for user, cell in found.cells.items() if cell.modified and wanted in (None, user)]
            rows = [
                {"userId": user, "scoreOf": lms.line_item_url(found)} | lms.result(found, cell) for user, cell in cells
            ]
        return paged(rows, _RESULTS)
