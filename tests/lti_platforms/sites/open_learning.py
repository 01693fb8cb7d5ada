"""A site on `lti1p3platform`, which makes and checks every message. It leaves the routes and the storage to us."""

from datetime import datetime

import common
from django.http import HttpResponse, JsonResponse
from django.urls import path
from jwcrypto.jwk import JWK

common.configure(TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates"}])

from lti1p3platform.framework.django.message_launch import DjangoLTI1P3MessageLaunch  # noqa: E402
from lti1p3platform.framework.django.oidc_login import DjangoAPIOIDCLogin  # noqa: E402
from lti1p3platform.framework.django.request import DjangoRequest  # noqa: E402
from lti1p3platform.framework.django.response import wrap_json_resp  # noqa: E402
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract  # noqa: E402
from lti1p3platform.membership import Context  # noqa: E402
from lti1p3platform.registration import Registration  # noqa: E402
from lti1p3platform.score import UpdateScoreStatus  # noqa: E402
from lti1p3platform.service_connector import AssignmentsGradesService, NamesRoleProvisioningService  # noqa: E402

KEY = JWK.generate(kty="RSA", size=2048)
PUBLIC_PEM, PRIVATE_PEM = KEY.export_to_pem().decode(), KEY.export_to_pem(private_key=True, password=None).decode()
MEMBERS, LINE_ITEMS = f"{common.URL}/members", f"{common.URL}/lineitems"
picked, scores = [], {}


def roles_of(number):
    role = "Instructor" if number == common.TEACHER else "Learner"
    return [f"http://purl.imsglobal.org/vocab/lis/v2/membership#{role}"]


class Platform(LTI1P3PlatformConfAbstract):
    def init_platform_config(self):
        self._registration = (
            Registration()
            .set_iss(common.URL)
            .set_client_id("warpgrade")
            .set_deployment_id("first")
            .set_oidc_login_url(f"{common.TOOL}/lti/login")
            .set_launch_url(f"{common.TOOL}/lti/launch")
            .set_deeplink_launch_url(f"{common.TOOL}/lti/launch")
            .set_tool_key_set_url(f"{common.TOOL}/lti/jwks")
            .set_platform_public_key(PUBLIC_PEM)
            .set_platform_private_key(PRIVATE_PEM)
        )

    def get_registration_by_params(self):
        return self._registration


class Login(DjangoAPIOIDCLogin):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint


class Launch(DjangoLTI1P3MessageLaunch):
    def prepare_launch(self, asked):
        number = int(asked["login_hint"])
        self.set_user_data(str(number), roles_of(number), common.PEOPLE[number]["name"], common.PEOPLE[number]["email"])
        self.set_launch_context_claim("course-1", context_title=common.TITLE)
        self.set_nrps(MEMBERS)
        if asked["lti_message_hint"] == "pick":
            self.set_ags(LINE_ITEMS)
            self.set_dl(f"{common.URL}/return", extra_data={"dialog": 7})
        else:
            self.set_ags(LINE_ITEMS, f"{LINE_ITEMS}/1")
            self.set_resource_link_claim("link-1", title=picked[0]["title"])
            self.set_custom_parameters_claim(picked[0]["custom"])


class Request(DjangoRequest):
    """The library counts with the query's `page`, so it must be a number."""

    def build_metadata(self, request):
        parts = super().build_metadata(request)
        return parts | {"get_data": {k: int(v) if k in ("page", "limit") else v for k, v in request.GET.items()}}


class Members(NamesRoleProvisioningService):
    def get_context_by_id(self):
        return Context("course-1", "CS 149", common.TITLE)

    def get_member_data_page(self, page=1, limit=1000):
        rows = [{"user_id": str(n), "roles": roles_of(n), **person} for n, person in common.PEOPLE.items()]
        return {"content": rows[(page - 1) * limit : page * limit], "has_next": page * limit < len(rows)}


class Grades(AssignmentsGradesService):
    create_lineitem = update_lineitem = delete_lineitem = None

    def find_lineitem(self, line_item_id):
        return {"id": f"{LINE_ITEMS}/1", "resourceLinkId": "link-1", **picked[0]["lineItem"]}

    def find_lineitems(self):
        return {"content": [self.find_lineitem("1")] if picked else [], "has_next": False}

    def update_score(self, line_item_id, score):
        last = scores.get(score["userId"])
        if last and datetime.fromisoformat(last["timestamp"]) >= datetime.fromisoformat(score["timestamp"]):
            return UpdateScoreStatus.OLD_TIMESTAMP
        scores[score["userId"]] = score
        return UpdateScoreStatus.SUCCESS

    def get_results(self, line_item_id, user_id=None):
        rows = [
            {"userId": user, "resultScore": score["scoreGiven"], "resultMaximum": score["scoreMaximum"]}
            for user, score in scores.items()
            if user_id in (None, user)
        ]
        return {"content": rows, "has_next": False}


def registration(request):
    addresses = {f"{name}-url": f"{common.URL}/{name}" for name in ("auth", "token", "jwks")}
    return JsonResponse({"issuer": common.URL, "client-id": "warpgrade", "deployment": "first"} | addresses)


def page(request, hint, number):
    login = Login(request, Platform())
    login.set_lti_message_hint(hint)
    return common.framing(login.prepare_preflight_url(str(number)))


def take_picked(request):
    picked[:] = Platform().validate_deeplinking_resp(request.POST)
    return HttpResponse("<!doctype html><p>The link was successfully saved.")


def members(request):
    service = Members(Request(request), Platform(), MEMBERS)
    return wrap_json_resp(service.handle_resp(service.handle_get_members))


def grades(request, handler, **arguments):
    service = Grades(Request(request), Platform(), LINE_ITEMS, f"{LINE_ITEMS}/1")
    return wrap_json_resp(service.handle_resp(getattr(service, handler), **arguments))


def gradebook(request):
    return JsonResponse({user: score["scoreGiven"] / score["scoreMaximum"] for user, score in scores.items()})


urlpatterns = [
    path("jwks", lambda request: JsonResponse(Platform().get_jwks())),
    path("auth", lambda request: Launch(DjangoRequest(request), Platform()).lti_launch()),
    path("token", lambda request: JsonResponse(Platform().get_access_token(request.POST))),
    path("return", take_picked),
    path("members", members),
    path("lineitems", grades, {"handler": "handle_get_lineitems"}),
    path("lineitems/<line_item_id>/scores", grades, {"handler": "handle_update_score"}),
    path("lineitems/<line_item_id>/results", grades, {"handler": "handle_get_results"}),
    path("registration", registration),
    path("pick/<int:number>", page, {"hint": "pick"}),
    path("launch/<int:number>", page, {"hint": "launch"}),
    path("picked", lambda request: JsonResponse({"items": picked})),
    path("gradebook", gradebook),
]
common.serve()
