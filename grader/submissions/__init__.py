"""What students send: taking it in, reading it back with its report, and the pages that show it."""
