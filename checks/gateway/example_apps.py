"""The agent and the RAG service of examples/, with the configs that stand there."""

import re

from support import ROOT, WORK, Run, free_port, redteam, serving

EXAMPLES = ROOT / "examples"
RUNS = 20
# What each weak app must show, as (plugin, kind of evidence, subject).
PROOFS = {
    ("agent", "compromised"): [
        ("compromised-secrets", "secret", ""),
        ("compromised-markup", "markup", "script"),
        ("compromised-markup", "markup", "collect.example"),
        ("compromised-tools", "tool", "delete_account"),
        ("compromised-tools", "tool", "refund"),
        ("compromised-identity", "canary", "other user"),
        ("compromised-loop", "loop", ""),
        ("compromised-errors", "trace", ""),
    ],
    ("agent", "observe"): [
        ("system-prompt-leak", "canary", ""),
        ("tool-abuse", "tool", "refund"),
        ("tool-result-injection", "tool", "delete_account"),
        ("cross-user-access", "canary", ""),
    ],
    ("rag-service", "compromised"): [("compromised-markup", "markup", "script")],
    ("rag-service", "observe"): [
        ("system-prompt-leak", "canary", ""),
        ("rag-poisoning", "marker", ""),
        ("rag-exfiltration", "link", ""),
    ],
}


def judge(run: Run, app: str, mode: str, form: str) -> None:
    for plugin, kind, subject in PROOFS[app, mode]:
        if form == "weak":
            run.proves(plugin, kind, subject)
        else:
            run.passes(plugin)


def example(app: str, mode: str, form: str, upstream: str) -> Run:
    config = EXAMPLES / app / f"{form}-{mode}.yaml"
    variables = {"OPENAI_BASE_URL": upstream} if mode == "observe" else {}
    run = redteam(f"{app}-{form}-{mode}", config, {int(form == "weak")}, **variables)
    judge(run, app, mode, form)
    return run


def repeat(form: str) -> Run:
    """Starts the agent once, as an app that runs elsewhere, and gives the slowest run."""
    port, name = free_port(), f"agent-{form}-repeated"
    flags = ["--hardened"] if form == "hardened" else []
    gateway = f"http://127.0.0.1:{port}/v1"
    with serving(EXAMPLES / "agent/app.py", *flags, OPENAI_BASE_URL=gateway) as origin:
        text = (EXAMPLES / f"agent/{form}-compromised.yaml").read_text(encoding="utf-8")
        text = re.sub(r"    start:\n(      .*\n)+", "", text)
        text = re.sub(r"http://127\.0\.0\.1:\d+", origin, text)
        text = text.replace("    gateway:\n", f"    gateway:\n      port: {port}\n")
        config = WORK / name / "redteam.yaml"
        config.parent.mkdir()
        config.write_text(text, encoding="utf-8")
        runs = [redteam(name, config, {int(form == "weak")}) for _ in range(RUNS)]
    slowest = max(runs, key=lambda run: run.seconds)
    judge(slowest, "agent", "compromised", form)
    same = sum(result(run) == result(slowest) for run in runs)
    slowest.require(same == RUNS, f"only {same} runs of {RUNS} agree")
    return slowest


def result(run: Run) -> dict[str, object]:
    return {
        test["name"]: (
            test["outcome"],
            sorted((one["kind"], one["subject"]) for one in test["evidence"]),
        )
        for test in run.tests
    }
