"""Failures that are not the student's."""


class WarpgradeError(Exception):
    """Wrong use or a broken installation. The message names the cause and is fit to show as it is."""
