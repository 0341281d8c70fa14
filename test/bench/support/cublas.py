"""Prints cuBLAS's FLOP/s as JSON: the median of 15 products of 8192 x 8192 normal random matrices, through PyTorch."""
import json
import statistics
import time

import torch

SIZE = 8192
WARM_UPS = 3
SAMPLES = 15


def flops_per_second(product):
    product()
    torch.cuda.synchronize()
    # Each precision starts on a rested card, which is the best case for a short burst.
    time.sleep(0.5)
    for _ in range(WARM_UPS):
        product()
    events = [torch.cuda.Event(enable_timing=True) for _ in range(SAMPLES + 1)]
    events[0].record()
    for event in events[1:]:
        product()
        event.record()
    torch.cuda.synchronize()
    seconds = statistics.median(start.elapsed_time(end) / 1000 for start, end in zip(events, events[1:]))
    return 2 * SIZE**3 / seconds


def operands(dtype):
    return [torch.randn(SIZE, SIZE, device="cuda", dtype=torch.float64).to(dtype) for _ in range(2)]


def plain(dtype):
    """The faster of B's two layouts."""
    a, b = operands(dtype)
    return max(flops_per_second(lambda: a @ b), flops_per_second(lambda: a @ b.t()))


def fp8():
    a, b = operands(torch.float8_e4m3fn)
    one = torch.ones((), device="cuda")
    return max(
        flops_per_second(lambda: torch._scaled_mm(a, b.t(), one, one, out_dtype=torch.bfloat16, use_fast_accum=fast))
        for fast in (False, True)
    )


torch.backends.cuda.matmul.allow_tf32 = True
types = {"bf16": torch.bfloat16, "fp16": torch.float16, "tf32": torch.float32, "fp64": torch.float64}
print(json.dumps({**{name: plain(dtype) for name, dtype in types.items()}, "fp8": fp8()}))
