"""The one tool-calling loop: a task's conversation with a model, within a call limit and a time limit."""

import math
import threading
import time
from collections.abc import Sequence

from trials.runner import STOPPED
from trials.toolbox import Toolbox
from tripforge.llm import CutOff, Message, Model, NotCalled, Outage, Reply, Tool
from tripforge.llm.errors import Refused


class LimitReached(Exception):
    """The agent used up its calls or its time. `status` is `call_limit` or `time_limit`."""

    def __init__(self, status: str) -> None:
        super().__init__(f"The agent reached its {status.replace('_', ' ')}.")
        self.status = status


def _cut_off(max_tokens: int | None) -> str:
    if max_tokens is None:
        return "The model's reply was cut off at the provider's token limit, which is no failure of the agent."
    return f"The model's reply was cut off at the token limit of {max_tokens:,}. Give a higher --max-tokens."


class Conversation:
    """`LimitReached` and `BadReply` are the agent's failures. `Outage` and `NotCalled` say nothing about it."""

    def __init__(
        self,
        model: Model,
        messages: Sequence[Message] = (),
        *,
        call_limit: int,
        time_limit: float = math.inf,
        stop: threading.Event | None = None,
    ) -> None:
        self.messages = list(messages)
        self.usage = {"calls": 0, "tool_calls": 0, "input_tokens": 0, "output_tokens": 0, "largest_input_tokens": 0}
        self._model = model
        self._call_limit = call_limit
        self._deadline = time.monotonic() + time_limit
        self._usual_wait = time_limit / 10
        self._stop = stop or threading.Event()

    def say(self, text: str, role: str = "user") -> None:
        self.messages.append({"role": role, "content": text})

    def reply(self, tools: Sequence[Tool] = ()) -> Reply:
        """The model's next message, which joins the conversation."""
        started = time.monotonic()
        if self._stop.is_set():
            raise NotCalled(STOPPED)
        if self.usage["calls"] >= self._call_limit:
            raise LimitReached("call_limit")
        if started >= self._deadline:
            raise LimitReached("time_limit")
        try:
            reply = self._model.turn(self.messages, tools, timeout=self._deadline - started)
        except CutOff:
            raise Outage(_cut_off(self._model.settings.max_tokens)) from None
        except Refused as error:  # a refused opening request is a fault of the settings, not of the agent
            raise (error if self.usage["calls"] else Outage(str(error))) from None
        except Outage:
            # Time that ran out during an ordinary wait was used up by the agent; a longer silence is the provider's.
            if time.monotonic() >= self._deadline and self._deadline - started <= self._usual_wait:
                raise LimitReached("time_limit") from None
            raise
        self._usual_wait = max(self._usual_wait, 2 * (time.monotonic() - started))
        self._count(reply)
        self.messages.append(reply.message)
        return reply

    def use_tools(self, toolbox: Toolbox) -> str:
        """Answer the model's tool calls until it replies without one, and return that reply."""
        tools = toolbox.tools(strict=self._model.settings.strict_tools)
        while True:
            reply = self.reply(tools)
            if not reply.tool_calls:
                return reply.text
            self.messages += [call.answer(toolbox.answer(call.name, call.arguments)) for call in reply.tool_calls]

    def _count(self, reply: Reply) -> None:
        self.usage["calls"] += 1
        self.usage["tool_calls"] += len(reply.tool_calls)
        self.usage["input_tokens"] += reply.input_tokens
        self.usage["output_tokens"] += reply.output_tokens
        self.usage["largest_input_tokens"] = max(self.usage["largest_input_tokens"], reply.input_tokens)
