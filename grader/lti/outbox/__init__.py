"""Returning grades to the LMS.

`queueing` turns the changes that were committed into scores in the outbox. `sender` takes each from there under a
lease, `posting` posts it and reads the answer, and `leases` records that. `status` and `control` are for the staff.
"""
