"""How a job reaches a worker and its report gets back.

`messages` is what travels, `task` grades one delivery whichever way it came, `broker` is Redis as both
ends see it, and `node` is the Celery worker. Nothing here is reliable by itself: the sender keeps every
job until its report is stored, and sends it again when its lease runs out.
"""
