import os
import time

import pytest

from artmap_studio.base.isolation import isolated
from artmap_studio.base.job import Cancelled, Job


def test_results_and_errors_come_back():
    assert isolated(Job(), divmod, 7, 2) == (3, 1)
    with pytest.raises(ZeroDivisionError):
        isolated(Job(), divmod, 7, 0)


def test_a_crash_is_an_error_and_a_cancel_ends_the_work():
    with pytest.raises(ChildProcessError):
        isolated(job := Job(), os._exit, 1)
    job.cancel()
    with pytest.raises(Cancelled):
        isolated(job, time.sleep, 600)
