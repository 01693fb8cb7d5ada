"""The log of a long-running process, on standard error."""

import logging


def start_logging() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    for package in ("grader", "worker"):
        logging.getLogger(package).setLevel(logging.INFO)
