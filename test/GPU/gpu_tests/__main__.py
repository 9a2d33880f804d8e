"""Runs the GPU tests, each under a time limit. Takes unittest's options, such as -k."""

import faulthandler
import sys
import unittest
from pathlib import Path

SECONDS_PER_TEST = 120


class LimitedResult(unittest.TextTestResult):
    def startTest(self, test: unittest.TestCase) -> None:
        # A hung kernel blocks this thread, so the watchdog has to end the process.
        faulthandler.dump_traceback_later(SECONDS_PER_TEST, exit=True)
        super().startTest(test)

    def stopTest(self, test: unittest.TestCase) -> None:
        faulthandler.cancel_dump_traceback_later()
        super().stopTest(test)


class LimitedRunner(unittest.TextTestRunner):
    resultclass = LimitedResult


def has_gpu() -> bool:
    try:
        import torch
    except ImportError:
        return False
    return torch.cuda.is_available() and torch.cuda.get_device_capability() == (9, 0)


if __name__ == "__main__":
    if not has_gpu():
        print("skipped: the GPU tests need PyTorch and a Hopper GPU")
        sys.exit(0)
    here = Path(__file__).parent
    arguments = ["gpu_tests", "discover", "-s", str(here), "-t", str(here.parent), *sys.argv[1:]]
    unittest.main(module=None, argv=arguments, testRunner=LimitedRunner)
