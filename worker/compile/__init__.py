"""The first stage: nvcc, confined, turns a submission into the builds that the engines run."""
