"""Reading the members of a context through Names and Role Provisioning Services."""

from collections import defaultdict
from urllib.parse import urlencode

from grader.lti.client import MEMBERS_SCOPE, PlatformClient
from grader.lti.messages import Id, LmsUser, Message, PersonalData, Text

PAGE_SIZE = 100
"""Unasked, Moodle and Open edX work out the whole class for one answer. Canvas gives 50 at most."""
_MEMBERS = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"


class _Member(PersonalData):
    user_id: Id
    roles: tuple[str, ...] = ()
    status: str = "Active"
    lis_person_sourcedid: Text = ""
    ext_user_username: Text = ""


class _Page(Message):
    id: str
    """It is required, so that an answer of another kind is not read as an empty page."""
    members: tuple[_Member, ...] = ()


def fetch(client: PlatformClient, url: str, **filters: str) -> list[LmsUser]:
    """The active members, each once."""
    entries, query = defaultdict(list), urlencode({"limit": PAGE_SIZE, **filters})
    for answer in client.pages(f"{url}{'&' if '?' in url else '?'}{query}", MEMBERS_SCOPE, _MEMBERS):
        for member in answer.parsed(_Page, "the course's members").members:
            if member.status == "Active":
                entries[member.user_id].append(member)
    return [
        first.as_user(
            subject,
            [role for each in (first, *others) for role in each.roles],
            first.ext_user_username,
            first.lis_person_sourcedid,
        )
        for subject, (first, *others) in entries.items()
    ]
