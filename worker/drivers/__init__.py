"""The ways of running a case: launching a kernel, calling a host function, or starting a program."""
