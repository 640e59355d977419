"""The fields of a chat request on which servers differ. Some ignore one that they do not know, and some refuse it."""

Fields = dict[str, object]

_CONTINUING: Fields = {"continue_final_message": True, "add_generation_prompt": False}
_NO_THINKING: Fields = {"chat_template_kwargs": {"enable_thinking": False}}
_NO_REASONING: Fields = {"reasoning_effort": "none"}  # OpenAI's way, and the only one that Ollama has.
# Most samples end at a bracket or a stop string, and so before the final count of tokens. These count as they go.
_COUNTING: dict[str, Fields] = {
    "llamacpp": {"timings_per_token": True},
    "vllm": {"stream_options": {"include_usage": True, "continuous_usage_stats": True}},
}


def dialects(maker: str, continues: bool) -> list[Fields]:
    """To try in turn. `maker` is the model's `owned_by`, which behind a proxy says nothing of the server."""
    templating = _NO_THINKING | (_CONTINUING if continues else {})
    if maker in _COUNTING:
        return [templating | _COUNTING[maker]]
    return [templating | _NO_REASONING, templating, _NO_REASONING, {}]
