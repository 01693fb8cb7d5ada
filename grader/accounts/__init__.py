"""People: their roles, their passwords and their API tokens. No secret is stored as it was given."""
