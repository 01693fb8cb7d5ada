"""A course from term to term: copying last term's, archiving it, and erasing it."""
