"""Whose grades may have changed. `watching` notes it in the transaction of each change, and `feed` hands it on."""
