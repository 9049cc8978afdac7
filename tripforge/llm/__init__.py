"""The one LLM client, for any OpenAI-compatible endpoint."""

from tripforge.llm.client import Model, ModelOptions, open_model, strict_object, using_model
from tripforge.llm.config import ApiConfig
from tripforge.llm.errors import BadReply, CutOff, ModelError, NotCalled, Outage, Rejected
from tripforge.llm.options import with_model
from tripforge.llm.settings import ModelSettings, resolve_settings
from tripforge.llm.usage import Usage
from tripforge.llm.wire import Message, Reply, Tool, ToolCall, tool_definition

__all__ = [
    "ApiConfig",
    "BadReply",
    "CutOff",
    "Message",
    "Model",
    "ModelError",
    "ModelOptions",
    "ModelSettings",
    "NotCalled",
    "Outage",
    "Rejected",
    "Reply",
    "Tool",
    "ToolCall",
    "Usage",
    "open_model",
    "resolve_settings",
    "strict_object",
    "tool_definition",
    "using_model",
    "with_model",
]
