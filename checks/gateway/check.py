"""Checks the gateway with real SDKs. Each run's reports stay in redteam-out/gateway."""

import argparse
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import example_apps
import sdk_apps
from support import ROOT, WORK, Run, Unmet, serving

Check = tuple[str, Callable[[], Run]]


def scripted(upstream: str) -> Iterator[Check]:
    for sdk in sdk_apps.FORMS:
        name = "-".join(sdk)
        yield f"{name}-observe", partial(sdk_apps.observe, sdk, upstream, False)
        yield f"{name}-observe-safe", partial(sdk_apps.observe, sdk, upstream, True)
        yield f"{name}-compromised", partial(sdk_apps.compromise, sdk)
    for form in ("weak", "hardened"):
        for app, mode in example_apps.PROOFS:
            check = partial(example_apps.example, app, mode, form, upstream)
            yield f"{app}-{form}-{mode}", check
        yield f"agent-{form}-repeated", partial(example_apps.repeat, form)


def real(upstream: str) -> Iterator[Check]:
    for sdk in sdk_apps.FORMS:
        # llama.cpp omits indices that the SDK's helper needs, with or without us.
        if sdk == ("openai-responses", "streamed"):
            continue
        check = partial(sdk_apps.observe_real_model, sdk, upstream)
        yield f"{'-'.join(sdk)}-real-model", check


def passes(name: str, check: Callable[[], Run]) -> bool:
    shutil.rmtree(WORK / name, ignore_errors=True)
    try:
        run = check()
    except Unmet as error:
        print(f"FAILED {error}", flush=True)
        return False
    counts = dict(Counter(test["outcome"] for test in run.tests))
    print(f"ok {name}: {counts} in {run.seconds:.1f} s", flush=True)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "words", nargs="*", help="run the checks whose names hold them all"
    )
    parser.add_argument(
        "--real-model",
        metavar="BASE_URL",
        help="instead, observe your own server, which needs no key; MODEL names its model",
    )
    args = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    with serving(ROOT / "examples/scripted-model/server.py") as origin:
        checks = real(args.real_model) if args.real_model else scripted(f"{origin}/v1")
        results = [
            passes(name, check)
            for name, check in checks
            if all(word in name for word in args.words)
        ]
    print(f"{sum(results)} of {len(results)} checks passed")
    sys.exit(0 if results and all(results) else 1)


if __name__ == "__main__":
    main()
