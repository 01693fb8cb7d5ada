"""Finding copied work. It is evidence for staff: nothing here touches a grade, and no student sees it.

Workers make a fingerprint of each submission (`worker.fingerprints`). `comparison` ranks and flags pairs from those
alone, and the rest keeps a course's checks in its database.
"""
