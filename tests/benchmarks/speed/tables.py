"""How the benchmark prints."""

import statistics


def heading(text):
    print(f"\n{text}", flush=True)


def row(name, text):
    print(f"  {name:<44}{text}", flush=True)


def spread(values, unit):
    ninth = statistics.quantiles(values, n=10, method="inclusive")[-1] if len(values) > 1 else values[0]
    return f"median {statistics.median(values):5.2f} {unit}, 90th percentile {ninth:5.2f}"


def ratios(name, over, under, target=""):
    """Each file's own ratio."""
    row(name, f"{spread([over[sample] / under[sample] for sample in over if sample in under], 'times')}{target}")


def as_labelled(sample, report):
    try:
        sample.check(report)
    except AssertionError:
        print(f"  NOT AS LABELLED: {sample} is {report.verdict}", flush=True)
        return False
    return True
