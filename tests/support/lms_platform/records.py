"""What the platform keeps: tools, people, courses, links and the gradebook."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
GRADE_SERVICE = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
MEMBER_SERVICE = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
TOOL_CONFIGURATION = "https://purl.imsglobal.org/spec/lti-tool-configuration"
MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"

SCORE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
RESULTS = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"
LINE_ITEMS = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem"
READ_LINE_ITEMS = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem.readonly"
MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
SCOPES = frozenset({SCORE, RESULTS, LINE_ITEMS, READ_LINE_ITEMS, MEMBERS})


@dataclass(eq=False)
class Tool:
    number: int
    client_id: str
    login_url: str
    redirect_urls: list[str]
    launch_url: str
    jwks: str | Callable[[], dict]
    """The address of its key set or, for a tool that is not served, a function that gives the set."""
    scopes: frozenset[str] = SCOPES
    shares_name: bool = True
    shares_email: bool = True
    is_active: bool = True
    picker_url: str | None = None
    """None if it has no Deep Linking."""
    custom: dict = field(default_factory=dict)
    registration: dict | None = None
    """What it sent, if it registered itself."""


@dataclass(eq=False)
class User:
    id: str
    name: str
    email: str | None
    sourced_id: str | None
    login: str


@dataclass
class Member:
    user: User
    role: str
    """`Learner`, `Instructor`, `TeachingAssistant`, `ContentDeveloper` or `Mentor`."""
    is_active: bool = True


@dataclass
class Cell:
    """One student's place in one column of the gradebook."""

    grade: float | None = None
    """What the gradebook shows, out of the column's maximum."""
    modified: datetime | None = None
    attempts: int = 0
    submitted_at: datetime | None = None
    is_by_teacher: bool = False
    is_locked: bool = False
    comments: list[str] = field(default_factory=list)
    scores: list[dict] = field(default_factory=list)
    """Every score that was stored, as it was posted."""


@dataclass(eq=False)
class LineItem:
    id: int
    course: "Course"
    tool: Tool
    label: str
    maximum: float
    resource_id: str | None = None
    tag: str | None = None
    link: "Link | None" = None
    is_published: bool = True
    allowed_attempts: int | None = None
    cells: dict[str, Cell] = field(default_factory=dict)

    def cell(self, user):
        return self.cells.setdefault(user.id, Cell())


@dataclass(eq=False)
class Link:
    id: str
    course: "Course"
    tool: Tool
    title: str
    url: str
    custom: dict
    line_item: LineItem | None = None


@dataclass(eq=False)
class Course:
    platform: object
    number: int
    id: str
    title: str
    label: str
    is_concluded: bool = False
    members: dict[str, Member] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    line_items: dict[int, LineItem] = field(default_factory=dict)

    def deployment_id(self, tool):
        return self.platform.deployment_id(tool, self)

    def enrol(self, user, role="Learner"):
        self.members[user.id] = Member(user, role)
        return user

    def remove(self, user):
        del self.members[user.id]

    def add_link(self, tool, title, *, custom=None, url=None, maximum=100, resource_id=None, tag=None):
        """With no `maximum`, the link has no column in the gradebook."""
        link = Link(self.platform.new_id(), self, tool, title, url or tool.launch_url, custom or {})
        if maximum is not None:
            link.line_item = self.add_line_item(tool, title, maximum, resource_id=resource_id, tag=tag, link=link)
        self.links.append(link)
        return link

    def add_line_item(self, tool, label, maximum, **details):
        item = LineItem(next(self.platform.numbers), self, tool, label, maximum, **details)
        self.line_items[item.id] = item
        return item


@dataclass
class Launch:
    """One message on its way to a tool. Change `claims` before it is authorised, to send a wrong one."""

    tool: Tool
    course: Course
    user: User
    login: dict
    """What the browser posts to the tool's login address."""
    claims: dict
    """All but the nonce, which the tool chooses."""
