"""The files of Canvas, Moodle and Gradescope, and plain spreadsheets. Nothing here knows the database."""
