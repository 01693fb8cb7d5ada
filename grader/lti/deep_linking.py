"""Deep Linking: staff pick exercises, and the LMS makes an assignment of each."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy.orm import Session

from grader.errors import Refused
from grader.exercises import catalogue, rulebook
from grader.lti import keys
from grader.lti.addresses import ToolAddresses
from grader.lti.launches import Verified
from grader.lti.messages import CLAIM, DEEP_LINKING_CLAIM, EXERCISE_PARAMETER, DeepLinkingSettings, clean
from grader.rules.terms import ExerciseRules
from grader.storage.database import Database

TAG = "warpgrade"
_LINK = "ltiResourceLink"
_RESPONSE_SECONDS = 600


@dataclass(frozen=True)
class Choice:
    slug: str
    title: str
    points: float
    rules: ExerciseRules


def choices(session: Session) -> list[Choice]:
    """Graded exercises first, and each kind in teaching order."""
    rules = rulebook.exercise_rules(session)
    found = [
        Choice(each.slug, each.settings.title, each.settings.rubric.total, rules[each.slug])
        for each in catalogue.all_current(session)
    ]
    return sorted(found, key=lambda choice: not choice.rules.graded)


def settings_of(launch: Verified) -> DeepLinkingSettings:
    settings = launch.message.deep_linking
    if not (launch.message.is_picking and settings and _LINK in settings.accept_types):
        raise Refused("This place in the LMS takes no exercise. Add an assignment or an activity instead.")
    return settings


def chosen(session: Session, launch: Verified, slugs: Sequence[str]) -> list[Choice]:
    wanted = catalogue.chosen(session, slugs)
    if not wanted:
        raise Refused("Choose an exercise.")
    if len(wanted) > 1 and not settings_of(launch).accept_multiple:
        raise Refused("The LMS takes one exercise here.")
    return [choice for choice in choices(session) if choice.slug in wanted]


def response(database: Database, tool: ToolAddresses, launch: Verified, picked: Sequence[Choice], now: datetime) -> str:
    """The signed message that the browser takes back. With nothing picked, the LMS closes its dialog."""
    settings, issued = settings_of(launch), int(now.timestamp())
    claims = {
        "iss": launch.platform.client_id,
        "aud": launch.platform.issuer,
        "iat": issued - 5,
        "exp": issued + _RESPONSE_SECONDS,
        "nonce": secrets.token_urlsafe(24),
        CLAIM + "version": "1.3.0",
        CLAIM + "message_type": "LtiDeepLinkingResponse",
        CLAIM + "deployment_id": launch.message.deployment_id,
        DEEP_LINKING_CLAIM + "content_items": [_item(tool, each, settings) for each in picked],
    } | ({} if settings.data is None else {DEEP_LINKING_CLAIM + "data": settings.data})
    return keys.sign(database, claims, now)


def _item(tool: ToolAddresses, choice: Choice, settings: DeepLinkingSettings) -> dict[str, Any]:
    """No dates go with it. They would not follow a change here, nor a student's extension."""
    title = clean(choice.title)
    item: dict[str, Any] = {
        "type": _LINK,
        "title": title,
        "url": tool.launch,
        "custom": {EXERCISE_PARAMETER: choice.slug},
    }
    if choice.rules.graded and choice.points > 0 and settings.accept_lineitem:
        item["lineItem"] = {"label": title, "scoreMaximum": choice.points, "resourceId": choice.slug, "tag": TAG}
    return item
