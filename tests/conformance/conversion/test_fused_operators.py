"""ONNX Runtime's fused operators, judged by ONNX Runtime."""

import numpy as np
import pytest

from any_size import assert_converts, save_weighted

NODES = {
    "Gelu": "y = com.microsoft.Gelu(x)",
    "FastGelu": "y = com.microsoft.FastGelu(x, v)",
    "QuickGelu": "y = com.microsoft.QuickGelu <alpha = 1.5> (x)",
    "SkipLayerNormalization": "y = com.microsoft.SkipLayerNormalization(x, x, v, v, v)",
    "SkipSimplifiedLayerNormalization": """
        a, , , b = com.microsoft.SkipSimplifiedLayerNormalization(x, x, v)
        y = Add(a, b)""",
    "FusedMatMul": "y = com.microsoft.FusedMatMul <alpha = 0.5, transB = 1> (x, x)",
    "Attention": "y = com.microsoft.Attention <num_heads = 2> (x, qkv, bias, mask)",
    "causal Attention": """
        y = com.microsoft.Attention <num_heads = 2, unidirectional = 1> (x, qkv, bias)""",
    "MultiHeadAttention": """
        y = com.microsoft.MultiHeadAttention <num_heads = 2> (x, x, x, bias, mask)""",
    "RotaryEmbedding": "y = com.microsoft.RotaryEmbedding(x, start, cos, sin)",
    "interleaved RotaryEmbedding": """
        y = com.microsoft.RotaryEmbedding <interleaved = 1> (x, start, cos, sin)""",
    "EmbedLayerNormalization": """
        y, z = com.microsoft.EmbedLayerNormalization(
            mask, mask, table, table, table, v, v, mask)""",
    "GroupQueryAttention": """
        k = MatMul(x, half)
        length = Shape <start = 1, end = 2> (x)
        a = Add(length, start)
        total = Cast <to = 6> (a)
        last = Sub(total, one)
        b, keys, values = com.microsoft.GroupQueryAttention
            <num_heads = 2, kv_num_heads = 1, do_rotary = 1>
            (x, k, k, past, past, last, total, cos, sin)
        y = Add(b, x)""",
}


@pytest.mark.parametrize("name", NODES)
def test_it_is_right_at_any_length(name, tmp_path):
    source = save_weighted(
        tmp_path / "m.onnx",
        f"""g (float[1, length, 32] x, int32[1, length] mask) => (float[] y)
            <int64[1] start = {{2}}, int32[1] one = {{1}}> {{ {NODES[name]} }}""",
        v=(32,),
        qkv=(32, 96),
        bias=(96,),
        cos=(16, 8),
        sin=(16, 8),
        table=(16, 32),
        half=(32, 16),
        past=(1, 1, 2, 16),
    )
    random = np.random.default_rng(0)
    feeds = [
        {
            "x": random.standard_normal((1, length, 32), np.float32),
            "mask": (np.arange(length) < 4).astype(np.int32)[None],
        }
        for length in (1, 6)
    ]

    assert_converts(source, feeds)
