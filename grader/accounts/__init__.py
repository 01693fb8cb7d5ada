"""People: their roles, and the ways they prove who they are. No secret is stored as it was given."""
