"""Dynamic parallelism. A grid runs to its end, and then its children do, one after another.

`runtime` answers a grid's calls and notes the `work` that it queues, `nesting` runs that, and `races` finds what a card
could have run at the same time, from the `ranges` that each piece touched.
"""
