"""Open edX's LTI app, with its own models and views. We stand in only for the rest of Open edX: people and blocks."""

from types import SimpleNamespace

import common
from django.core.management import call_command
from django.http import JsonResponse
from django.urls import include, path

common.configure(
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "config_models", "lti_consumer"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": common.FOLDER / "open-edx.db"}},
    MIGRATION_MODULES=dict.fromkeys(("auth", "contenttypes", "lti_consumer")),
    MIDDLEWARE=["edx_django_utils.cache.middleware.RequestCacheMiddleware", "__main__.signed_in"],
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
    PLATFORM_NAME="Open edX",
    LMS_ROOT_URL=common.URL,
    USAGE_ID_PATTERN=r"(?P<usage_id>[^/]+)",
)

from lti_consumer import api, models  # noqa: E402
from lti_consumer.data import Lti1p3LaunchData  # noqa: E402
from lti_consumer.plugin import compat  # noqa: E402
from lti_consumer.utils import (  # noqa: E402
    get_lms_lti_access_token_link,
    get_lms_lti_keyset_link,
    get_lms_lti_launch_link,
)
from opaque_keys.edx.keys import UsageKey  # noqa: E402

LOCATION = UsageKey.from_string("block-v1:Example+CS149+Fall+type@lti_consumer+block@first")
gradebook = {}


def signed_in(get_response):
    def middleware(request):
        request.user = None
        return get_response(request)

    return middleware


def role_of(number):
    return "instructor" if number == common.TEACHER else "student"


block = SimpleNamespace(
    display_name="First assignment",
    weight=100,
    has_score=True,
    accept_grades_past_due=True,
    is_past_due=lambda: False,
    max_score=lambda: 100,
    scope_ids=SimpleNamespace(usage_id=LOCATION),
    set_user_module_score=lambda user, share, maximum, comment: gradebook.update({user: share}),
)
compat.load_enough_xblock = compat.load_block_as_user = lambda location: block
compat.user_has_studio_write_access = lambda user, course: True
compat.nrps_pii_disallowed = lambda: False
compat.merge_course_forum_roles = lambda course, members: None
compat.get_user_from_external_user_id = lambda external_id: external_id.removeprefix("external-")
compat.get_course_members = lambda course: {
    number: {"id": number, "roles": [role_of(number)], **person} for number, person in common.PEOPLE.items()
}
compat.batch_get_or_create_externalids = lambda users: {
    number: SimpleNamespace(external_user_id=f"external-{number}") for number in common.PEOPLE
}

call_command("migrate", run_syncdb=True, verbosity=0)
models.CourseAllowPIISharingInLTIFlag.objects.create(course_id=LOCATION.course_key, enabled=True)
configuration = models.LtiConfiguration.objects.create(
    version=models.LtiConfiguration.LTI_1P3,
    config_store=models.LtiConfiguration.CONFIG_ON_DB,
    location=LOCATION,
    lti_1p3_passport=models.Lti1p3Passport.objects.create(lti_1p3_tool_keyset_url=f"{common.TOOL}/lti/jwks"),
    lti_1p3_oidc_url=f"{common.TOOL}/lti/login",
    lti_1p3_launch_url=f"{common.TOOL}/lti/launch",
    lti_advantage_enable_nrps=True,
    lti_advantage_deep_linking_enabled=True,
    lti_advantage_deep_linking_launch_url=f"{common.TOOL}/lti/launch",
)
configuration.get_lti_consumer()  # It makes its key and its line item at first use.


def registration(request):
    return JsonResponse(
        {
            "issuer": common.URL,
            "client-id": configuration.lti_1p3_client_id,
            "deployment": "1",
            "auth-url": get_lms_lti_launch_link(),
            "token-url": get_lms_lti_access_token_link(configuration.passport_id),
            "jwks-url": get_lms_lti_keyset_link(configuration.passport_id),
        }
    )


def launch_data(number):
    return Lti1p3LaunchData(
        user_id=number,
        external_user_id=f"external-{number}",
        user_role=role_of(number),
        config_id=configuration.config_id,
        resource_link_id=str(LOCATION),
        context_id=str(LOCATION.course_key),
        context_title=common.TITLE,
        **common.PEOPLE[number],
    )


def pick(request, number):
    return common.framing(api.get_lti_1p3_launch_start_url(launch_data(number), deep_link_launch=True))


def launch(request, number):
    return common.framing(api.get_lti_1p3_content_url(launch_data(number)))


urlpatterns = [
    path("api/", include("lti_consumer.plugin.urls")),
    path("registration", registration),
    path("pick/<int:number>", pick),
    path("launch/<int:number>", launch),
    path(
        "picked",
        lambda request: JsonResponse({"items": [each.attributes for each in models.LtiDlContentItem.objects.all()]}),
    ),
    path("gradebook", lambda request: JsonResponse(gradebook)),
]
common.serve()
