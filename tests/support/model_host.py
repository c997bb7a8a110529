"""A Responses server that gives replies exactly as a test writes them, and runs an agent against itself."""

import json

from handrail import Agent
from support.painted import PaintedForm
from support.site import Reply

SAVE = {"type": "click", "button": "left", "x": 160, "y": 150}
NATIVE_SAVE = {"type": "computer_call", "call_id": "c1", "status": "completed", "actions": [SAVE]}
FUNCTION_SAVE = {
    "type": "function_call",
    "call_id": "c1",
    "name": "computer",
    "arguments": json.dumps({"actions": [{**SAVE, "x": 333, "y": 469}]}),
}


def message(text):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def response(*output, **fields):
    return {"id": "resp_1", "status": "completed", "output": output, **fields}


def reply(body, status=200):
    return Reply(json.dumps(body), status, {"content-type": "application/json"})


def stream(*events):
    return Reply(
        "".join(f"data: {json.dumps(event)}\n\n" for event in events), 200, {"content-type": "text/event-stream"}
    )


DONE = response(message("Done."))


class ModelHost:
    def __init__(self, site, runs_dir):
        self.site, self.runs_dir, self.form = site, runs_dir, PaintedForm()

    @property
    def bodies(self):
        return [json.loads(request.body) for request in self.site.requests]

    async def run(self, *answers, **options):
        """An answer is a `Reply`, a response, or a function from the request's body to either. The last one repeats."""

        def answer(request):
            given = answers[min(len(self.site.requests), len(answers)) - 1]
            given = given(json.loads(request.body)) if callable(given) else given
            return given if isinstance(given, Reply) else reply(given)

        self.site.page(answer, "/v1/responses")
        usual = {"base_url": f"{self.site.url}/v1", "approve": "all", "retry_waits": [0, 0], "runs_dir": self.runs_dir}
        return await Agent(self.form, **usual | options).run("Save the guest")
