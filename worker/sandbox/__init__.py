"""Confinement for whatever touches a submission: Landlock or a jail for files, seccomp for system calls, rlimits."""
