"""Who is in the class: listing students, importing a roster, its password links, and erasing a student on request."""
