"""Getting each queued run to a worker, and exactly one report back.

`leases` holds the rules, in the database. Two transports share them: `recorder` goes through Redis to
Celery workers, and `local` grades in the server's own processes.
"""
