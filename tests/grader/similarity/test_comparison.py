"""Scores and flags, from fingerprints alone."""

from itertools import combinations, product

import pytest

from grader.similarity.comparison import Comparison, Work
from grader.similarity.groups import connected, stars
from tests.support.similar_class import made_up_class
from tests.support.similarity import COPY, HONEST, ORIGINAL, SLUG, read
from worker.exercise.revision import find
from worker.model.fingerprint import Fingerprint

STARTER = read(find(SLUG).starter, is_base=True)
LECTURE = find("radix-sort").solution


def works_of(texts):
    return [Work(read(text), frozenset([place])) for place, text in enumerate(texts)]


def flagged(works, base=(STARTER,)):
    return {tuple(sorted((pair.a, pair.b))) for pair in Comparison(works, base).pairs() if pair.flagged}


@pytest.mark.parametrize("others", [0, 1, 3, len(HONEST)])
def test_a_copy_is_flagged_in_a_class_of_any_size(others):
    assert flagged(works_of([ORIGINAL, COPY, *HONEST[:others]])) == {(0, 1)}


def test_no_two_honest_students_are_flagged_even_as_a_class_by_themselves():
    assert [pair for pair in combinations(HONEST, 2) if flagged(works_of(pair))] == []


@pytest.mark.parametrize("copies", [5, 12, 30])
def test_a_ring_does_not_pass_for_what_the_class_shares(copies):
    ring = [ORIGINAL, COPY] * (copies // 2) + [ORIGINAL] * (copies % 2)
    assert flagged(works_of([*ring, *HONEST])) == set(combinations(range(copies), 2))


def test_what_much_of_the_class_shares_is_discounted():
    assert flagged(works_of([LECTURE + text for text in (ORIGINAL, COPY, *HONEST)])) == {(0, 1)}


def test_base_code_is_discounted_though_only_two_use_it():
    works = works_of([LECTURE + HONEST[0], LECTURE + HONEST[1], *HONEST[2:]])
    assert flagged(works) == {(0, 1)}
    assert flagged(works, [STARTER, read(LECTURE, is_base=True)]) == set()


def test_those_who_send_the_starter_are_no_pair():
    starter = find("radix-sort").solution
    comparison = Comparison(works_of([starter, starter, ORIGINAL]), [read(starter, is_base=True)])
    assert comparison.pairs() == []


def test_a_short_exercise_flags_nobody():
    vecadd = find("vecadd")
    comparison = Comparison(works_of([vecadd.solution] * 3), [read(vecadd.starter, is_base=True)])
    assert comparison.is_too_short
    assert [pair.flagged for pair in comparison.pairs()] == [False] * 3


@pytest.mark.parametrize("size", [4, 12, 36])
def test_a_textbook_answer_in_its_usual_spellings_flags_nobody(size):
    reduction = find("reduction")
    loads = ("partial[t] = i < n ? in[i] : 0.0f;", "if (i < n) partial[t] = in[i]; else partial[t] = 0;")
    loops = (
        "for (int s = blockDim.x / 2; s > 0; s /= 2) { if (t < s)",
        "for (unsigned s = 128; s >= 1; s >>= 1) { if (t < s)",
        "for (int s = 1; s < blockDim.x; s *= 2) { if (t % (2 * s) == 0)",
    )
    ends = ("out[blockIdx.x] = partial[0];", "atomicAdd(&out[blockIdx.x], partial[0]);")
    body = "{}\n__syncthreads();\n{}\npartial[t] += partial[t + s];\n__syncthreads(); }}\nif (t == 0) {} }}"
    texts = [reduction.starter.rstrip("}\n") + "\n" + body.format(*each) for each in product(loads, loops, ends)]
    assert flagged(works_of((texts * 3)[:size]), [read(reduction.starter, is_base=True)]) == set()


def test_two_who_share_one_rare_line_in_common_code_are_not_flagged():
    rare = "void clear(float *p, int n) { p[n * 7] = 3.5f; }\n"
    own = [f"void f() {{ {'; '.join(f'call{a}_{b}({b})' for b in range(6))}; }}" for a in range(10)]
    assert flagged(works_of([LECTURE + rare * (place < 2) + each for place, each in enumerate(own)])) == set()


def test_teammates_and_two_works_of_one_student_are_no_pair():
    ann, bob = frozenset(["ann"]), frozenset(["bob"])
    assert flagged([Work(read(ORIGINAL), ann), Work(read(COPY), ann)]) == set()
    assert flagged([Work(read(ORIGINAL), ann, teammates=bob), Work(read(COPY), bob)]) == set()


def test_two_students_are_one_pair_however_many_works_they_have():
    works = [Work(read(text), frozenset([name])) for name in ("ann", "bob") for text in (ORIGINAL, COPY)]
    assert len(Comparison(works, [STARTER]).pairs()) == 1


def test_a_source_comes_second_and_is_never_paired_with_another():
    works = [Work(read(ORIGINAL), is_source=True)] * 2 + works_of([COPY])
    assert sorted((pair.a, pair.b) for pair in Comparison(works, [STARTER]).pairs()) == [(2, 0), (2, 1)]


@pytest.mark.parametrize("works", [[], [Work(Fingerprint())], [Work(Fingerprint(failure="Empty."))] * 2])
def test_nothing_to_compare(works):
    assert Comparison(works, []).pairs() == []


def test_a_wanted_pair_is_listed_whatever_it_scores():
    comparison = Comparison(works_of([ORIGINAL, "void f() { g(); }"]), [STARTER])
    assert comparison.pairs() == []
    assert [(pair.a, pair.b, pair.score) for pair in comparison.pairs([(1, 0)])] == [(0, 1, 0)]


def test_matches_lead_to_the_copied_lines():
    before = HONEST[0].count("\n")
    comparison = Comparison(works_of([ORIGINAL, HONEST[0] + ORIGINAL, *HONEST[1:]]), [STARTER])
    found = comparison.matches(comparison.pairs()[0])
    copied = sum(each.a_last - each.a_first + 1 for each in found if each.b_first >= before)
    assert copied > ORIGINAL.count("\n") / 2


def test_the_list_of_a_large_ring_grows_with_its_size_and_not_its_square():
    pairs = Comparison(works_of([ORIGINAL] * 150 + HONEST), [STARTER]).pairs()
    assert len(pairs) < 150 * 40
    assert [len(each) for each in connected((pair.a, pair.b) for pair in pairs if pair.flagged)] == [150]


def test_the_index_finds_the_copies_in_a_large_class():
    works, families = made_up_class([read(text) for text in HONEST], 300)
    found = flagged(works)
    assert [place for place, family in enumerate(families) if family != place and (family, place) not in found] == []


def test_a_chain_is_one_group_but_several_stars():
    chain = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5)]
    assert connected(chain) == [[0, 1, 2, 3, 4, 5]]
    assert max(map(len, stars(chain))) == 3
