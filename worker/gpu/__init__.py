"""The GPU, through PyCUDA.

Each submission gets a fresh, confined *runner* process, which alone touches the card. It holds inputs
and outputs but no expected value and no verdict; `engine` drives it from the judge's process.
"""
