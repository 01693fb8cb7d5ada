"""Grading a class's files with no server and no database.

`folder` and `archive` list a download, `layouts` says whose each file is, `handins` picks what to grade,
`pool` grades it, `results` picks what counts, and `output` writes it down.
"""
