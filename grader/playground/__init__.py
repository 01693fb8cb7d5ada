"""The playground: programs that people write for themselves, keep, and run with every check. None is graded."""
