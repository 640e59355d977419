"""Models and embedders on an OpenAI-compatible server, such as llama-server, vLLM or Ollama.

`server` does the HTTP, `listing` finds the model that is meant, and `chat` and `embeddings` ask it.
"""
