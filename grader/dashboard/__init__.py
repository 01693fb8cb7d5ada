"""The staff's view of the class: how each exercise goes, the gradebook, each student, the inbox and the settings."""
