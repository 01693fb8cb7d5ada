"""What a student sends, in any form, and which of its files an exercise takes. It needs no database.

`unpacking` opens zips and notebooks, `selection` picks the code and `documents` the reports, into a `HandIn`.
"""
