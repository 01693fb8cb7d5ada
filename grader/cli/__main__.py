"""`python -m grader.cli`, for machines where the package is on the path but not installed."""

from grader.cli import main

if __name__ == "__main__":
    main(prog_name="warpgrade")
