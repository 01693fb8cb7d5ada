"""What a platform says in a launch, as typed values. Its texts are cleaned, so that they can be stored and shown."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qs, urlsplit

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from grader.accounts.models import Role
from grader.lms.person import Person
from grader.lti.models import MAX_ID

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING_CLAIM = "https://purl.imsglobal.org/spec/lti-dl/claim/"
EXERCISE_PARAMETER = "exercise"
USERNAME_PARAMETER = "username"
_MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
_UNFIT = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+")
_MAX_TEXT = 255


def clean(value: object) -> str:
    """One line. Canvas sends a variable that it has no value for as its name, such as `$Person.sourcedId`."""
    text = _UNFIT.sub(" ", str(value)).strip()[:_MAX_TEXT] if isinstance(value, str | int) else ""
    return "" if re.fullmatch(r"\$[A-Za-z]+(\.\w+)+", text) else text


Text = Annotated[str, BeforeValidator(clean)]
Id = Annotated[str, Field(min_length=1, max_length=MAX_ID, pattern=r"^[^\x00-\x1f]+$")]


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_values(cls, data: Any) -> Any:
        """Platforms write what is absent as null or as an empty text, and PHP writes an empty object as `[]`."""
        if not isinstance(data, dict):
            return data
        return {name: value for name, value in data.items() if value not in (None, "", [])}


class LmsUser(Message):
    """All but the subject is hearsay: people can often edit it themselves."""

    subject: str
    role: Role | None = None
    may_be_instructor: bool = False
    """The role is TA only because the LMS does not say which of the two they are."""
    name: str = ""
    email: str = ""
    username: str = ""
    student_id: str = ""

    @property
    def label(self) -> str:
        details = ", ".join(filter(None, (self.email or self.username, self.student_id)))
        return (self.name or f"user {self.subject}") + (f" ({details})" if details else "")

    @property
    def person(self) -> Person:
        return Person(login=self.username, name=self.name, email=self.email, student_id=self.student_id)


def role_of(roles: Iterable[str]) -> Role | None:
    """Only roles in the course count: one who teaches elsewhere in the institution may be a student here."""
    named = {role.removeprefix(f"{_MEMBERSHIP}#") for role in roles}
    # Canvas calls a TA an Instructor too, and Open edX calls a student who helps in the forum a TA.
    is_assistant = any(role.startswith(f"{_MEMBERSHIP}/Instructor#TeachingAssistant") for role in named)
    is_assistant |= "TeachingAssistant" in named
    if named & {"Instructor", "Administrator"} and not is_assistant:
        return Role.INSTRUCTOR
    if "Learner" in named:
        return Role.STUDENT
    return Role.TA if is_assistant else None


class PersonalData(Message):
    """What a launch and the list of members both say of a person."""

    name: Text = ""
    given_name: Text = ""
    family_name: Text = ""
    email: Text = ""

    def as_user(self, subject: str, roles: Iterable[str], username: str, student_id: str) -> LmsUser:
        return LmsUser(
            subject=subject,
            role=role_of(roles),
            name=self.name or f"{self.given_name} {self.family_name}".strip(),
            email=self.email.lower(),
            username=username.lower(),
            student_id=student_id,
        )


class Titled(Message):
    id: Id
    title: Text = ""
    label: Text = ""


class GradeService(Message):
    scope: tuple[Text, ...] = ()
    lineitems: str | None = None
    lineitem: str | None = None


class MemberService(Message):
    context_memberships_url: str | None = None


class DeepLinkingSettings(Message):
    deep_link_return_url: str
    accept_types: tuple[str, ...]
    accept_multiple: bool = False
    accept_lineitem: bool = True
    data: Any = None


class Launch(PersonalData):
    sub: Id
    version: Literal["1.3.0"] = Field(alias=CLAIM + "version")
    message_type: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = Field(alias=CLAIM + "message_type")
    deployment_id: Id = Field(alias=CLAIM + "deployment_id")
    context: Titled = Field(alias=CLAIM + "context")
    roles: tuple[str, ...] = Field(default=(), alias=CLAIM + "roles")
    target_link_uri: str = Field(default="", alias=CLAIM + "target_link_uri")
    resource_link: Titled | None = Field(default=None, alias=CLAIM + "resource_link")
    deep_linking: DeepLinkingSettings | None = Field(default=None, alias=DEEP_LINKING_CLAIM + "deep_linking_settings")
    grades: GradeService | None = Field(default=None, alias="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint")
    members: MemberService | None = Field(
        default=None, alias="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
    )
    preferred_username: Text = ""
    custom: dict[str, Text] = Field(default={}, alias=CLAIM + "custom")
    lis: dict[str, Text] = Field(default={}, alias=CLAIM + "lis")
    ext: dict[str, Text] = Field(default={}, alias=CLAIM + "ext")
    tool_platform: dict[str, Text] = Field(default={}, alias=CLAIM + "tool_platform")
    presentation: dict[str, Text] = Field(default={}, alias=CLAIM + "launch_presentation")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not (self.deep_linking if self.is_picking else self.resource_link):
            raise ValueError("deep_linking_settings is missing" if self.is_picking else "resource_link is missing")
        return self

    @property
    def is_picking(self) -> bool:
        return self.message_type == "LtiDeepLinkingRequest"

    @property
    def user(self) -> LmsUser:
        """By the launch's word alone. `Verified.user` has the role that counts."""
        username = self.ext.get("user_username") or self.custom.get(USERNAME_PARAMETER) or self.preferred_username
        return self.as_user(self.sub, self.roles, username, self.lis.get("person_sourcedid", ""))

    @property
    def course_title(self) -> str:
        return self.context.title or self.context.label or self.context.id

    @property
    def slug(self) -> str:
        """The exercise to open. Canvas's form for a link made by hand takes an address, and no parameters."""
        in_address = parse_qs(urlsplit("?" + self.target_link_uri.partition("?")[2]).query)
        return self.custom.get(EXERCISE_PARAMETER) or clean(in_address.get(EXERCISE_PARAMETER, [""])[0])
