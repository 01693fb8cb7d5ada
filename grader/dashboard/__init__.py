"""The figures on the staff's pages: each exercise's statistics, its lists of students, and the gradebook's rows.

They are stored, so that a page costs the same for any class. `summaries` works out one student's part, `refresh` stores
the parts that have changed and their sums, and `statistics` reads them.
"""
