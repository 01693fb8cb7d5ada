import struct

from worker.judge.lockstep import Follower

LEADERS, OWN = 0x0C00008000000000, 0x7F0000001000


def follower():
    made = Follower(None)
    made.learn(LEADERS, 64, OWN)
    made.learn(LEADERS + (1 << 40), 0, 5)
    return made


def test_only_pointers_into_what_lies_elsewhere_are_translated():
    given = (LEADERS - 1, LEADERS, LEADERS + 64, LEADERS + 65, 3, LEADERS + (1 << 40))
    expected = (LEADERS - 1, OWN, OWN + 64, LEADERS + 65, 3, 5)
    assert struct.unpack("<6Q", follower().data(struct.pack("<6Q", *given))) == expected
    assert tuple(map(follower().address, given)) == expected


def test_words_are_those_of_the_address_that_they_go_to():
    assert follower().data(struct.pack("<IQB", 1, LEADERS, 2), 4) == struct.pack("<IQB", 1, OWN, 2)


def test_what_is_freed_is_no_longer_translated():
    made = follower()
    assert made.forget(LEADERS) == OWN
    assert made.address(LEADERS) == LEADERS
