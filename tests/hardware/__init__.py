"""The simulator against a real card: probes, their recorded outputs, and the replay."""
