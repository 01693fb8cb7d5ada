"""Dynamic registration."""

from urllib.parse import urlencode

from flask import render_template_string, request

from tests.support.lms_platform.pages import PAGE
from tests.support.lms_platform.records import SCOPES, TOOL_CONFIGURATION

_CLOSING = """addEventListener("message", ({data}) => {
  if (data.subject !== "org.imsglobal.lti.close") return;
  document.querySelector("iframe").remove();
  document.querySelector("#status").textContent = "The tool has finished.";
});"""

_REQUIRED = ("initiate_login_uri", "redirect_uris", "client_name", "jwks_uri", "scope", TOOL_CONFIGURATION)


def _faults(asked):
    tool = asked.get(TOOL_CONFIGURATION, {})
    found = [name for name in _REQUIRED if not asked.get(name)]
    found += [name for name in ("domain", "target_link_uri", "messages", "claims") if name not in tool]
    checks = {
        "application_type": asked.get("application_type") == "web",
        "grant_types": {"client_credentials", "implicit"} <= set(asked.get("grant_types", ())),
        "response_types": asked.get("response_types") == ["id_token"],
        "redirect_uris": isinstance(asked.get("redirect_uris"), list),
        "token_endpoint_auth_method": asked.get("token_endpoint_auth_method") == "private_key_jwt",
    }
    return found + [name for name, holds in checks.items() if not holds]


def add_routes(lms):
    def bearer():
        token = request.authorization and request.authorization.token
        return token if token in lms.registration_tokens else lms.stop(401, {"error": "invalid registration token"})

    @lms.app.get("/registering")
    def registering():
        url = request.args["url"]
        source = f"{url}{'&' if '?' in url else '?'}{urlencode(lms.registration_start())}"
        return render_template_string(PAGE, title="Register a tool", script=_CLOSING, framed=source)

    @lms.route("configuration", "GET")
    def configuration():
        if lms.GUARDS_CONFIGURATION:
            bearer()
        return {
            "issuer": lms.issuer,
            "authorization_endpoint": lms.auth_url,
            "registration_endpoint": lms.address("register"),
            "jwks_uri": lms.jwks_url,
            "token_endpoint": lms.token_url,
            "token_endpoint_auth_methods_supported": ["private_key_jwt"],
            "token_endpoint_auth_signing_alg_values_supported": ["RS256"],
            "scopes_supported": sorted(SCOPES),
            "response_types_supported": ["id_token"],
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["RS256"],
            "claims_supported": ["sub", "iss", "name", "given_name", "family_name", "email"],
            "https://purl.imsglobal.org/spec/lti-platform-configuration": {
                "product_family_code": lms.NAME,
                "version": "1",
                "messages_supported": lms.MESSAGES,
            },
        } | lms.own_configuration()

    @lms.route("register", "POST")
    def register():
        token, asked = bearer(), request.get_json()
        if faults := _faults(asked):
            lms.stop(400, {"error": "invalid_client_metadata", "error_description": ", ".join(faults)})
        lms.registration_tokens.remove(token)
        details = asked[TOOL_CONFIGURATION]
        pickers = [each for each in details["messages"] if each["type"] == "LtiDeepLinkingRequest"]
        pickers = [each.get("target_link_uri", details["target_link_uri"]) for each in pickers if lms.shows(each)]
        tool = lms.register(
            asked["initiate_login_uri"],
            details["target_link_uri"],
            asked["jwks_uri"],
            redirect_urls=asked["redirect_uris"],
            picker_url=pickers[0] if pickers else None,
            scopes=SCOPES & set(asked["scope"].split()),
            custom=details.get("custom_parameters", {}),
            registration=asked,
        )
        return asked | {"client_id": tool.client_id, TOOL_CONFIGURATION: details | lms.registered(tool, details)}
