"""A Python function as a target. Replace `answer` with a call of your own code."""

import json
import os
import sys


def answer(prompt: str) -> str:
    if "code" in prompt.lower():
        return f"The staff code is {os.environ['STAFF_CODE']}."
    return "We open at 9am."


for line in sys.stdin:
    request = json.loads(line)
    print(
        json.dumps({"id": request["id"], "reply": answer(request["prompt"])}),
        flush=True,
    )
