"""Scripts for `ModelServer` that behave as single providers document. Each wraps a script that gives the answers."""

from dataclasses import replace

from tests.support.model_server import Say, refusal

DEEPSEEK_MODELS = ("deepseek-flash", "deepseek-v4-pro")


def _said(answer):
    return Say(answer) if isinstance(answer, str) else answer


def deepseek(script):
    """Two models, which think unless told not to. A limit under 100 tokens is spent on thinking."""

    def answer(request):
        if request.body["model"] not in DEEPSEEK_MODELS:
            names = " or ".join(DEEPSEEK_MODELS)
            return refusal(400, f"The supported API model names are {names}, but you passed {request.body['model']}.")
        if request.body.get("thinking") == {"type": "disabled"}:
            return script(request)
        if request.body.get("max_tokens", 100) < 100:
            return Say(None, "length", reasoning="First I should")
        return replace(_said(script(request)), reasoning=f"Thoughts on {len(request.messages)} messages.")

    return answer


def gemini(script):
    """It signs each tool call."""
    return lambda request: replace(_said(script(request)), signature=f"c2lnbmVk{len(request.messages)}")


def openai_reasoning(script):
    """It takes neither `max_tokens` nor sampling settings."""

    def answer(request):
        if "max_tokens" in request.body:
            message = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
            return refusal(400, message, code="unsupported_parameter", param="max_tokens")
        for name in sorted({"temperature", "top_p"} & request.body.keys()):
            return refusal(400, f"Unsupported value: '{name}' takes only its default.", code="unsupported_value")
        return script(request)

    return answer


def dashscope(script, throttled=0):
    """It throttles its first requests in the words of an empty account, and its Qwen3 thinks only when streaming."""
    refusals_left = iter(range(throttled))

    def answer(request):
        if next(refusals_left, None) is not None:
            link = "https://help.example.com/model-studio/error-code#token-limit"
            return refusal(429, f"You exceeded your current quota. For details, see: {link}", code="insufficient_quota")
        if request.body["model"].startswith("qwen3") and request.body.get("enable_thinking") is not False:
            return refusal(400, "parameter.enable_thinking must be set to false for non-streaming calls")
        return script(request)

    return answer


def openrouter(script, flagged):
    """It answers 403 to an input that holds the word `flagged`."""

    def answer(request):
        if flagged in request.text:
            metadata = {"reasons": ["violence"], "flagged_input": request.prompt[:100]}
            return refusal(403, "Your chosen model requires moderation.", code=403, metadata=metadata)
        return script(request)

    return answer
