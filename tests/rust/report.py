"""usage: report.py SUITE REPORT [TEST...]

Runs the Rust test suite, and writes JUnit's XML, which a stable Rust cannot. It needs no cargo.

Rust cannot skip a test that has started, so one that prints "skipped: REASON" and returns counts as skipped.
"""

import re
import subprocess
import sys
from xml.etree import ElementTree


def to_junit(output: str) -> ElementTree.Element:
    suite = ElementTree.Element("testsuite")
    reasons = dict(re.findall(r"^---- (\S+) stdout ----\nskipped: (.*)", output, flags=re.M))
    for name, verdict in re.findall(r"^test (\S+) \.\.\. (.*)", output, flags=re.M):
        case = ElementTree.SubElement(suite, "testcase", name=name)
        if verdict != "ok":
            ElementTree.SubElement(case, "failure")
        elif name in reasons:
            ElementTree.SubElement(case, "skipped", message=reasons[name])
    return suite


def main() -> None:
    suite, report, *tests = sys.argv[1:]
    # Some tests hold a stream still, which on a GPU can stop the driver's calls on other threads.
    command = [suite, "--test-threads=1", "--show-output", "--color=never", "--exact", *tests]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, errors="replace", check=False)
    ElementTree.ElementTree(to_junit(result.stdout)).write(report)
    print(
        re.sub(
            r"^test .* ok\n|^successes:\n(?s:.*?)(?=^failures:|^test result)", "", result.stdout, flags=re.M
        )
    )
    sys.exit(result.returncode != 0)


if __name__ == "__main__":
    main()
