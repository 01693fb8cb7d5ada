#!/bin/bash
# Gradescope runs this once, as it builds the image. It fails unless the exercise's solution then passes.
set -euo pipefail
umask 022
source=/autograder/source
home=/opt/warpgrade

# Ubuntu 22.04's own Python is too old, and its g++ 11 cannot fill unset variables with garbage.
export DEBIAN_FRONTEND=noninteractive
apt-get update --quiet
apt-get install --quiet --yes --no-install-recommends python3.11-venv g++-12 make libseccomp2

python3.11 -m venv $home/venv
ln -sf /usr/bin/g++-12 $home/venv/bin/g++
$home/venv/bin/pip install --no-cache-dir --progress-bar off --only-binary :all: --requirement $source/requirements.txt

# Students' code can read part of this copy. The exercise stays behind, out of their reach.
cp -R $source/warpgrade $home/
chmod -R a+rX $home/warpgrade
$home/venv/bin/python -m compileall -q $home/warpgrade
# Two at a time, however many cores the host shows: each takes memory.
make --silent --jobs 2 --directory $home/warpgrade/worker/simulator/native CXX=g++-12
find $home/warpgrade/worker/simulator/native/build -mindepth 1 ! -name 'core-*.so' -delete

bash $source/warpgrade.sh set-up
