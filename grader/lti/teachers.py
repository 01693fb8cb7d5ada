"""Telling Moodle's teachers from its non-editing ones, who are its TAs.

A launch calls both Instructors. Deep Linking and the list of members give that role only to those who may edit.
"""

import logging

from grader.accounts.models import Role
from grader.errors import Refused
from grader.lti import class_list
from grader.lti.client import PlatformClient
from grader.lti.messages import Launch, LmsUser
from grader.lti.models import Platform
from grader.storage.database import Database

log = logging.getLogger(__name__)


def user_of(database: Database, platform: Platform, message: Launch) -> LmsUser:
    """It may call the LMS, so call it outside a transaction."""
    user, is_moodle = message.user, message.tool_platform.get("product_family_code") == "moodle"
    if user.role is not Role.INSTRUCTOR or message.is_picking or not is_moodle:
        return user
    editing = _editing(database, platform, message)
    if editing and user.subject in editing:
        return user
    return user.model_copy(update={"role": Role.TA, "may_be_instructor": editing is None})


def _editing(database: Database, platform: Platform, message: Launch) -> set[str] | None:
    """None where Moodle does not say."""
    if not (message.members and message.members.context_memberships_url):
        return None
    try:
        listed = class_list.fetch(
            PlatformClient(database, platform), message.members.context_memberships_url, role="Instructor"
        )
    except Refused as error:
        log.warning("Moodle did not say who may edit a course: %.300r", str(error))
        return None
    return {each.subject for each in listed if each.role is Role.INSTRUCTOR}
