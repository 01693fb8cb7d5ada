"""What a browser meets: the page around a tool, the authorisation endpoint, and the return from Deep Linking."""

from flask import render_template_string, request

from tests.support.lms_platform.records import CLAIM, DEEP_LINKING

_FORM = """<form method="post" action="{{ action }}" target="{{ target }}">
{% for name, value in fields.items() %}<input type="hidden" name="{{ name }}" value="{{ value }}">{% endfor %}
</form><script>document.forms[0].submit()</script>"""

PAGE = """<!doctype html><html lang="en"><title>{{ title }}</title><link rel="icon" href="data:,">
<h1>{{ title }}</h1><p id="status"></p>
<script>{{ script|safe }}</script>
{% if storage %}<iframe name="{{ storage }}" src="/storage" hidden></iframe>{% endif %}
<iframe name="tool" title="Tool" {% if framed %}src="{{ framed }}"{% endif %} style="width: 98%; height: 80vh"></iframe>
"""

# Platform Storage keeps each origin's values apart.
_STORAGE = """addEventListener("message", ({data, origin, source}) => {
  const answer = (more) =>
    source.postMessage({subject: `${data.subject}.response`, message_id: data.message_id, ...more}, origin);
  const key = `${origin} ${data.key}`;
  if (data.subject === "lti.capabilities") {
    const frame = "post_message_forwarding";
    answer({supported_messages: [{subject: "lti.put_data", frame}, {subject: "lti.get_data", frame}]});
  } else if (data.subject === "lti.put_data") {
    data.value ? sessionStorage.setItem(key, data.value) : sessionStorage.removeItem(key);
    answer({key: data.key, value: data.value});
  } else if (data.subject === "lti.get_data") {
    answer({key: data.key, value: sessionStorage.getItem(key)});
  }
});"""


def authorize(lms, asked):
    launch = lms.launches.get(asked.get("lti_message_hint"))
    if launch is None or asked.get("redirect_uri") not in launch.tool.redirect_urls:
        lms.stop(400, "Invalid lti_message_hint or redirect_uri")
    expected = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": launch.tool.client_id,
        "login_hint": launch.user.id,
    }
    wrong = [name for name, value in expected.items() if asked.get(name) != value] + ["nonce"] * (
        not asked.get("nonce")
    )
    form = {name: each[name] for name, each in (("state", asked), ("lti_storage_target", launch.login)) if name in each}
    if wrong:
        return form | {"error": "invalid_request", "error_description": f"Wrong or missing: {', '.join(wrong)}"}
    return form | {"id_token": lms.sign({"nonce": asked["nonce"]} | launch.claims)}


def _picked_items(lms, launch, token):
    settings = launch.claims[DEEP_LINKING + "deep_linking_settings"]
    claims = lms.verified(launch.tool, token) or lms.stop(400, "The response's signature or times are wrong")
    expected = {
        "iss": launch.tool.client_id,
        CLAIM + "message_type": "LtiDeepLinkingResponse",
        CLAIM + "version": "1.3.0",
        CLAIM + "deployment_id": launch.course.deployment_id(launch.tool),
        DEEP_LINKING + "data": settings.get("data"),
    }
    wrong = [name for name, value in expected.items() if claims.get(name) != value]
    wrong += ["aud"] * (claims["aud"] not in (lms.issuer, [lms.issuer]))
    wrong += ["nonce"] * (not claims.get("nonce") or claims["nonce"] in lms.used_nonces)
    items = claims.get(DEEP_LINKING + "content_items", [])
    wrong += ["the number of items"] * (len(items) > 1 and not settings["accept_multiple"])
    wrong += ["an item's type" for item in items if item.get("type") not in settings["accept_types"]]
    wrong += ["scoreMaximum" for item in items if not item.get("lineItem", {"scoreMaximum": 1}).get("scoreMaximum")]
    if wrong:
        lms.stop(400, f"Wrong or missing: {', '.join(wrong)}")
    lms.used_nonces.add(claims["nonce"])
    return items


def add_routes(lms):
    @lms.app.get("/launch/<hint>")
    def launching(hint):
        launch = lms.launches[hint]
        storage = launch.login.get("lti_storage_target")
        form = {"action": launch.tool.login_url, "fields": launch.login}
        if "window" in request.args:
            return render_template_string(_FORM, target="_self", **form)
        script = _STORAGE if storage else ""
        return render_template_string(
            PAGE + _FORM, title=launch.course.title, storage=storage, script=script, target="tool", **form
        )

    @lms.app.get("/storage")
    def storage():
        return f"<!doctype html><script>{_STORAGE}</script>"

    @lms.route("auth", "GET", "POST")
    def auth():
        form = authorize(lms, request.values)
        return render_template_string(_FORM, action=request.values["redirect_uri"], fields=form, target="_self")

    @lms.route("picked", "POST")
    def picked():
        launch = lms.launches[request.args["hint"]]
        items = _picked_items(lms, launch, request.form["JWT"])
        for item in items:
            column = item.get("lineItem", {})
            launch.course.add_link(
                launch.tool,
                item.get("title", "External tool"),
                custom=item.get("custom"),
                url=item.get("url"),
                maximum=column.get("scoreMaximum"),
                resource_id=column.get("resourceId"),
                tag=column.get("tag"),
            )
        return f"<!doctype html><p>Links added: {len(items)}</p>"
