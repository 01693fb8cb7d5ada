"""The forms of a page, read and sent as a browser with no script would."""

from dataclasses import dataclass, field
from html.parser import HTMLParser


@dataclass
class Form:
    action: str
    fields: dict[str, str] = field(default_factory=dict)
    """What it would send as it stands."""
    alert: str = ""
    """The error that it shows."""

    def __getitem__(self, name):
        return self.fields.get(name)

    def send(self, browser, **typed):
        """None unticks a box."""
        data = {name: value for name, value in (self.fields | typed).items() if value is not None}
        return browser.post(self.action, data=data, content_type="multipart/form-data")


class _Reader(HTMLParser):
    def __init__(self, address):
        super().__init__()
        self.forms, self._address, self._form, self._select, self._area = [], address, None, None, None
        self._in_alert = self._in_template = False

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name = given.get("name")
        if tag == "form" and given.get("method") == "post":
            self._form = Form(given.get("action", self._address))
            self.forms.append(self._form)
        elif self._form is None or self._in_template or tag == "template":
            self._in_template |= tag == "template"
        elif tag == "input" and given.get("type") in ("checkbox", "radio"):
            if "checked" in given:
                self._form.fields[name] = given.get("value", "on")
        elif tag == "input" and name and given.get("type") != "file":
            self._form.fields[name] = given.get("value", "")
        elif tag == "select":
            self._select = name
        elif tag == "option" and self._select and ("selected" in given or self._select not in self._form.fields):
            self._form.fields[self._select] = given["value"]
        elif tag == "textarea" and name:
            self._area, self._form.fields[name] = name, ""
        elif tag == "div" and given.get("role") == "alert":
            self._in_alert = True

    def handle_data(self, data):
        if self._area:
            self._form.fields[self._area] += data
        elif self._in_alert:
            self._form.alert += data

    def handle_endtag(self, tag):
        if tag == "textarea" and self._area:
            text = self._form.fields[self._area].replace("\r\n", "\n").removeprefix("\n")
            self._form.fields[self._area], self._area = text.replace("\n", "\r\n"), None
        elif tag == "select":
            self._select = None
        elif tag == "template":
            self._in_template = False
        elif tag == "div":
            self._in_alert = False
        elif tag == "form" and self._form:
            self._form.alert, self._form = " ".join(self._form.alert.split()), None


def forms_in(page):
    reader = _Reader(page.request.full_path.removesuffix("?"))
    reader.feed(page.text)
    return reader.forms


def form_in(page, action):
    return next(each for each in forms_in(page) if each.action == action)
