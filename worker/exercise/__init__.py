"""An exercise: one folder of settings, statement, starter, harness, solution and known mistakes."""
