"""Who is in the class: listing students, importing a roster, and erasing a student on request."""
