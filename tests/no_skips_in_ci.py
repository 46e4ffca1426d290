"""A pytest plug-in: in CI, a test that would skip fails instead.

CI has all the outside data, programs and Python peers, so a skip there hides a broken set-up. Only
a `skipif` mark still skips. It is for what a platform cannot do, never for what is not installed.
"""

import os

import pytest


def _fail_in_ci(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        _, _, reason = report.longrepr
        report.outcome, report.longrepr = "failed", f"CI may not skip a test. {reason}"


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    report = yield
    if not any(True in mark.args for mark in item.iter_markers("skipif")):
        _fail_in_ci(report)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    """A whole file can skip as it is imported."""
    report = yield
    _fail_in_ci(report)
    return report
