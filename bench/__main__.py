"""Usage: python3 -m bench [SUITE...]"""

import importlib
import pkgutil
import sys

from bench import suites


def main() -> int:
    known = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    chosen = sys.argv[1:] or known
    if unknown := set(chosen) - set(known):
        print(f"no such suite: {', '.join(sorted(unknown))}; there are {', '.join(known)}", file=sys.stderr)
        return 2
    print(f"{'work':<44}{'ascsim':>11}  {'peer':<26}{'':>11}{'ratio':>8}{'limit':>8}")
    missed = 0
    for name in chosen:
        for row in importlib.import_module(f"bench.suites.{name}").measure():
            print(row, flush=True)
            missed += not row.holds
    print("The ratio is ascsim's figure over the peer's, so lower is better.")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
