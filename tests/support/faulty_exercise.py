"""The exercise `add` as a TA might have broken it: its harness never sends a negative first number."""

from tests.support.builders import exercise_file

RIGHT_HARNESS = exercise_file("add", "harness.py")
LAX_HARNESS = RIGHT_HARNESS + "\n\nstrict = run\n\n\ndef run(trial, signs):\n    strict(trial, '+' + signs[1])\n"
HALF_RIGHT = "__global__ void add(int *a, int *b, int *c) { *c = abs(*a) + *b; }\n"
ROSTER = 'Student,ID,SIS Login ID,Section\n    Points Possible,,,\n"One, Student",11,one,A\n=1+1,12,two,B\n'
