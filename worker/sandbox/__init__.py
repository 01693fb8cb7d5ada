"""Confinement for whatever touches a submission: Landlock for files, seccomp for system calls, rlimits."""
