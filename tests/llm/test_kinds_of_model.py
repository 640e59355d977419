"""Models that reason, that are recurrent, or that come in several files. Their weights are random."""

import shutil
import subprocess
from contextlib import closing

import gguf
import numpy as np
import pytest

from jstc_tui.doctor import models as doctor
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.model import Request
from jstc_tui.domain.settings import Settings
from jstc_tui.llm import install, open_model
from jstc_tui.llm.convert import write_out
from jstc_tui.llm.folder import ModelFolder
from jstc_tui.llm.native.context import Context
from jstc_tui.llm.native.generation import Generator
from jstc_tui.llm.native.prefixes import BLOCK
from jstc_tui.llm.native.template import ChatTemplate
from jstc_tui.llm.native.weights import Weights
from tests.llm.conftest import TOKENS, WIDTH

ASK = Request("", "Hello", samples=3, max_tokens=6, temperature=5.0)


@pytest.mark.parametrize(
    ("invitation", "answer", "expected"),
    [
        ("[bot]", "[bot] ", "[bot]"),
        ("[bot]{% if enable_thinking is not false %}<think>{% endif %}", "{{ raise_exception('no') }}", "[bot]"),
        ("[bot]<think>", "[bot]", "[bot]"),
        ("[bot]<think>", "[bot]<think></think>", "[bot]<think></think>"),
        ("[bot]", "[bot][final]", "[bot][final]"),
    ],
)
def test_a_prompt_ends_where_the_answer_starts_and_not_in_a_thought(invitation, answer, expected):
    turns = "{% if m.role == 'assistant' %}" + answer + "{% else %}[{{ m.role }}]{% endif %}{{ m.content }}"
    template = ChatTemplate("{% for m in messages %}" + turns + "{% endfor %}" + invitation, "", "")
    assert template.opening("S", "U") == f"[system]S[user]U{expected}"


@pytest.fixture
def hybrid(tmp_path):
    """One convolution layer, which keeps a running state, and one of attention."""
    writer = gguf.GGUFWriter(tmp_path / "hybrid.gguf", "lfm2")
    sizes = {"block_count": 2, "context_length": 512, "embedding_length": WIDTH, "feed_forward_length": WIDTH}
    for key, size in (sizes | {"attention.head_count": 1, "shortconv.l_cache": 3}).items():
        writer.add_uint32(f"lfm2.{key}", size)
    writer.add_head_count_kv([0, 1])
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(TOKENS)
    writer.add_token_merges(["a b"])
    row, square = (WIDTH,), (WIDTH, WIDTH)
    common = {"attn_norm": row, "ffn_norm": row, "ffn_gate": square, "ffn_up": square, "ffn_down": square}
    layers = [
        {"shortconv.conv": (WIDTH, 3), "shortconv.in_proj": (3 * WIDTH, WIDTH), "shortconv.out_proj": square},
        {"attn_q_norm": row, "attn_k_norm": row} | {f"attn_{part}": square for part in ("q", "k", "v", "output")},
    ]
    shapes = {f"blk.{n}.{name}": shape for n, layer in enumerate(layers) for name, shape in (common | layer).items()}
    random = np.random.default_rng(0)
    for name, shape in (shapes | {"token_embd": (len(TOKENS), WIDTH), "token_embd_norm": row}).items():
        writer.add_tensor(f"{name}.weight", random.normal(size=shape).astype(np.float32))
    write_out(writer)
    return Weights(tmp_path / "hybrid.gguf")


def test_a_hybrid_model_does_not_read_again_what_earlier_prompts_shared(hybrid, monkeypatch):
    positions, decode = [], Context.decode
    monkeypatch.setattr(Context, "decode", lambda c, inputs: positions.append(inputs[0].position) or decode(c, inputs))

    def answer(generator, question):
        """The reply, and the position from which the prompt was read."""
        positions.clear()
        request = Request("", "x" * 3 * BLOCK + question * 2 * BLOCK, samples=3, max_tokens=6, temperature=5.0)
        return generator.complete(request, lambda *_: None), positions[0]

    warm = Generator(hybrid, 512, lambda: False)
    replies, starts = zip(*(answer(warm, question) for question in "1123"), strict=True)
    assert starts == (0, 5 * BLOCK, 0, 3 * BLOCK)
    assert replies[0] == replies[1] != replies[3] == answer(Generator(hybrid, 512, lambda: False), "3")[0]


@pytest.fixture
def parts(tiny_file, home, tmp_path):
    """As llama.cpp's own tool splits a model: the first of the three holds no tensor."""
    name = "llama-gguf-split"
    program = shutil.which(name, path=home.tools / "llama-server/bin") or shutil.which(name)
    assert program, f"{name} is not installed: run tests/install-programs"
    command = [program, "--split-max-tensors", "6", "--no-tensor-first-split", tiny_file, tmp_path / "Large"]
    subprocess.run(command, check=True, capture_output=True)
    return sorted(tmp_path.glob("Large-*.gguf"))


def test_a_split_model_answers_as_the_whole_does_both_in_place_and_installed(parts, tiny_file, home, tmp_path):
    folder = ModelFolder(tmp_path / "models")
    assert install.add(folder, parts[0], None, print) == "large"
    replies = set()
    for file in (tiny_file, parts[0], folder.path("large")):
        replies.add(Generator(Weights(file), 256, lambda: False).complete(ASK, lambda *_: None))
    assert len(replies) == 1
    with closing(open_model(str(parts[0]), folder.root, None)) as model:
        assert model.context_size == 256
    assert doctor.size(Settings(model=str(parts[0])), home) == sum(part.stat().st_size for part in parts)


def test_a_split_model_that_cannot_load_is_refused_with_the_cause(parts, tmp_path):
    def refusal(file):
        with pytest.raises(JstcError) as error:
            install.add(ModelFolder(tmp_path / "models"), file, None, print)
        return str(error.value)

    assert f"Give the first, {parts[0].name}" in refusal(parts[1])
    assert "as NAME-00001-of-00003.gguf" in refusal(shutil.copy(parts[0], tmp_path / "renamed.gguf"))
    parts[1].write_bytes(parts[1].read_bytes()[:-200])
    assert f"{parts[1]} is truncated" in refusal(parts[0])
    parts[2].unlink()
    assert f"Put {parts[2].name} beside it" in refusal(parts[0])
    assert not ModelFolder(tmp_path / "models").names()
