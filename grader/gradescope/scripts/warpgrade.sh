#!/bin/bash
# Starts Warpgrade the same way for the proof at setup as for a submission, with nothing of Gradescope's environment.
home=/opt/warpgrade
exec env -i PATH=$home/venv/bin:/usr/bin:/bin PYTHONPATH=$home/warpgrade OPENBLAS_NUM_THREADS=1 \
    $home/venv/bin/python -P -X utf8 -m grader.cli.autograder "$1" /autograder $home
