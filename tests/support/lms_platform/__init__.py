"""A stand-in for an LMS on loopback: an LTI 1.3 platform that behaves as Canvas does, or as Moodle does.

It is written from the specifications and from those two programs' source, and imports nothing of Warpgrade's.

    with Canvas() as lms:
        tool = lms.register(login_url, launch_url, jwks_url)
        course = lms.add_course("Parallel programming")
        ann = course.enrol(lms.add_user("Ann Lee", email="ann@example.edu"))
        page.goto(lms.launch_page(course.add_link(tool, "Vector addition"), ann))
"""

from tests.support.lms_platform.canvas import Canvas
from tests.support.lms_platform.moodle import Moodle

__all__ = ["Canvas", "Moodle"]
