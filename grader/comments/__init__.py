"""What staff write on the lines of a submission, for its student to read."""
