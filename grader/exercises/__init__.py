"""The course's exercises: which revision of each is current, and the pages that show them."""
