"""Row numbers in addresses. Only those that fit an integer column are read, so an odd one is simply not found."""

import re

from flask import request
from werkzeug.routing import BaseConverter


class RowId(BaseConverter):
    regex = "[1-9][0-9]{0,8}"

    def to_python(self, value: str) -> int:
        return int(value)


def id_argument(name: str) -> int | None:
    value = request.args.get(name, "")
    return int(value) if re.fullmatch(RowId.regex, value) else None
