"""Runs the tests whose names hold one of the arguments, or all of them."""

import sys
import time
import unittest
from pathlib import Path


class TimedResult(unittest.TextTestResult):
    def startTest(self, test: unittest.TestCase) -> None:
        self.started = time.monotonic()
        super().startTest(test)

    def stopTest(self, test: unittest.TestCase) -> None:
        super().stopTest(test)
        print(f"    {time.monotonic() - self.started:.1f} s", file=sys.stderr)


loader = unittest.TestLoader()
loader.testNamePatterns = [f"*{part}*" for part in sys.argv[1:]] or None
tests = loader.discover(str(Path(__file__).parent.parent))
if tests.countTestCases() == 0:
    sys.exit("FAILED: no test has such a name")
result = unittest.TextTestRunner(verbosity=2, descriptions=False, resultclass=TimedResult).run(tests)
sys.exit(0 if result.wasSuccessful() else 1)
