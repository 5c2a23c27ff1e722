"""A model that exceeds a limit is rejected, naming the limit, within 4 GiB of address space."""

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

import tflite_models
from cli_support import assert_fails, limited, repeated_model, save_array, save_json, value
from onnx_models import make_model, reals, save, save_text, stored

GIB = 1 << 30
SMALL = 200 << 20


@pytest.fixture
def capped(tenon):
    return lambda *arguments, cap=4 * GIB: tenon(*arguments, preexec_fn=limited("AS", cap))


def nested(folder, depth):
    body = "y0 = Neg(x)"
    for level in range(1, depth + 1):
        other = f"else_branch = e () => (float[1] z{level}) {{ z{level} = Abs(x) }}"
        taken = f"then_branch = t () => (float[1] y{level - 1}) {{ {body} }}"
        body = f"y{level} = If(c) <{taken}, {other}>"
    return save_text(folder, f"g (float[1] x, bool c) => (float[1] y{depth}) {{ {body} }}")


def test_the_node_limit_is_enforced(capped, tmp_path):
    model = repeated_model(tmp_path, "Neg", 500_001)
    assert_fails(capped("explain", model), "limit 'nodes' of 500000")
    model = repeated_model(tmp_path, "Neg", 10)
    assert capped("explain", model, "--limit", "nodes=10").returncode == 0
    assert_fails(capped("explain", model, "--limit", "nodes=9"), "limit 'nodes' of 9")


def test_the_node_limit_applies_to_tflite_models(capped, tmp_path):
    model = tflite_models.Model()
    x = model.input(np.float32([1]))
    for _ in range(10):
        x = model.add("NEG", [x])
    assert_fails(
        capped("explain", model.save(tmp_path), "--limit", "nodes=5"), "limit 'nodes' of 5"
    )


def test_the_nesting_limit_is_enforced(capped, tmp_path):
    assert capped("explain", nested(tmp_path, 16)).returncode == 0
    assert_fails(capped("explain", model := nested(tmp_path, 17)), "limit 'nesting' of 16")
    config = save_json(tmp_path / "c.json", model=model, limits={"nesting": 17})
    assert capped("explain", config).returncode == 0
    assert_fails(capped("explain", config, "--limit", "nesting=3"), "limit 'nesting' of 3")


def test_deep_nesting_is_refused_in_little_memory(capped, tmp_path):
    done = capped("explain", nested(tmp_path, 17), "--threads", 1, cap=SMALL)
    assert_fails(done, "limit 'nesting' of 16")


def huge_file(path, header=None):
    """A sparse file of 3 GB, after any .npy header."""
    with path.open("wb") as file:
        if header:
            np.lib.format.write_array_header_1_0(file, {"fortran_order": False, **header})
        file.truncate(file.tell() + 3_000_000_000)
    return path


@pytest.mark.parametrize(
    ("shape", "name", "header", "cause"),
    [
        ("4", "x.npy", {"descr": "<f4", "shape": (750_000_000,)}, "but the input takes"),
        ("4", "x.npy", {"descr": "<f4", "shape": (4,)}, "3000000000 bytes of data"),
        ("n", "x.npy", {"descr": "<i4", "shape": (750_000_000,)}, "holds int32"),
        ("n", "x.npy", {"descr": "<f4", "shape": (750_000_000,)}, "limit 'tensor_bytes'"),
        ("4", "x.npy", None, "does not start as a .npy file"),
        ("4", "x.pb", None, "too many for an ONNX tensor"),
        ("4", "x.raw", None, "3000000000 bytes of data"),
        ("n", "x.raw", None, "limit 'tensor_bytes'"),
    ],
)
def test_a_huge_input_is_refused_before_it_is_read(capped, tmp_path, shape, name, header, cause):
    model = save_text(tmp_path, f"g (float[{shape}] x) => (float[1] y) {{ y = ReduceSum(x) }}")
    file = huge_file(tmp_path / name, header)
    assert_fails(capped("run", model, "--input", file, "--threads", 1, cap=SMALL), cause)
    file.unlink()


def test_bench_plans_before_it_makes_its_inputs(capped, tmp_path):
    model = save_text(tmp_path, "g (float[n] x) => (float[m] y) { y = Concat<axis = 0>(x, x) }")
    done = capped("bench", model, "--shape", "x=400000000", "--threads", 1, cap=SMALL)
    assert_fails(done, "limit 'tensor_bytes'")


HUGE = {
    "an input": "g (float[n, 1000000000] x) => (float[n, 1000000000] y) { y = Neg(x) }",
    "a result": """g (float[1] x) => (float[n] y) <int64[2] p = {0, 3000000000}> {
        y = Pad(x, p) }""",
    "a folded constant": """g (float[1] x) => (float[n] y) <int64[1] s = {3000000000}> {
        t = Sqrt(x) size = Neg(s) again = Abs(size) c = ConstantOfShape(again) y = Add(t, c) }""",
    "a shape from the data": """g (float[1] x) => (float[n] y) <float k = {1e9}> {
        big = Mul(x, k) s = Cast<to = 7>(big) y = Expand(x, s) }""",
}


@pytest.mark.parametrize("kind", HUGE)
def test_the_tensor_size_limit_is_enforced(capped, tmp_path, kind):
    x = save_array(tmp_path / "x.npy", [3])
    done = capped("run", save_text(tmp_path, HUGE[kind]), "--input", x)
    assert_fails(done, f"limit 'tensor_bytes' of {2 * GIB}")


def test_the_tensor_size_limit_applies_to_data_dependent_shapes(capped, tmp_path):
    model = save_text(tmp_path, "g (float[100] x) => (int64[1, n] y) { y = NonZero(x) }")
    flags = [model, "--input", save_array(tmp_path / "x.npy", np.ones(100)), "--limit"]
    assert capped("run", *flags, "tensor_bytes=800").returncode == 0
    assert_fails(capped("run", *flags, "tensor_bytes=799"), "limit 'tensor_bytes' of 799")


def sparse_model(folder, count, size):
    parts = [numpy_helper.from_array(np.float32([1])), numpy_helper.from_array(np.int64([0]))]
    sparse = helper.make_sparse_tensor(*parts, [size])
    nodes = [helper.make_node("Constant", [], [f"c{i}"], sparse_value=sparse) for i in range(count)]
    nodes.append(helper.make_node("Sum", [f"c{i}" for i in range(count)], ["y"]))
    return save(make_model(nodes, [], [value("y", None)]), folder)


def test_sparse_constants_count_at_their_dense_size(capped, tmp_path):
    assert_fails(capped("explain", sparse_model(tmp_path, 1, 10**10)), "limit 'tensor_bytes'")
    model = sparse_model(tmp_path, 9, 1000)
    assert_fails(capped("explain", model, "--limit", "folded_bytes=30000"), "limit 'folded_bytes'")
    flat = tflite_models.Model()
    flat.add(
        "NEG",
        [tflite_models.sparse_constant(flat, np.eye(40, dtype=np.float32), [0, 1], [False, True])],
    )
    done = capped("explain", flat.save(tmp_path), "--limit", "tensor_bytes=6000")
    assert done.returncode == 2
    assert "limit 'tensor_bytes' of 6000" in done.stderr


def constants(folder, count, size):
    def filled(i):
        fill = helper.make_tensor("", TensorProto.FLOAT, [1], [i])
        return helper.make_node("ConstantOfShape", ["shape"], [f"c{i}"], value=fill)

    nodes = [
        *map(filled, range(count)),
        helper.make_node("Sum", ["x", *(f"c{i}" for i in range(count))], ["y"]),
    ]
    model = make_model(nodes, [value("x", [1])], [value("y", None)], stored(shape=[size]))
    return save(model, folder)


def test_the_constant_folding_limit_is_enforced(capped, tmp_path):
    assert_fails(
        capped("explain", constants(tmp_path, 40, 200_000_000)),
        f"limit 'folded_bytes' of {2 * GIB}",
    )
    model = constants(tmp_path, 3, 1000)
    assert capped("explain", model, "--limit", "folded_bytes=12000").returncode == 0
    assert_fails(
        capped("explain", model, "--limit", "folded_bytes=11999"), "limit 'folded_bytes' of 11999"
    )


def endless(folder, step, outputs="float[n] y", results="y"):
    stacked = ", float[256] row" if "," in results else ""
    return save_text(
        folder,
        f"""g (float[256] x) => ({outputs}) {{
        {results} = Loop("", "", x) <
          body = b (int64 i, bool go, float[n] old) => (bool on, float[m] new{stacked}) {{
            on = Identity(go) {step} }}> }}""",
    )


@pytest.mark.parametrize("step", ["new = Neg(old)", "new = Identity(old)"])
def test_an_endless_loop_stops_at_the_time_limit(capped, tmp_path, step):
    done = capped("bench", endless(tmp_path, step), "--time-limit", 50)
    assert_fails(done, "time limit of 50 ms", status=3)


def test_the_time_limit_stops_constant_folding(capped, tmp_path):
    products = " ".join(f"h{i + 1} = MatMul(h{i}, h0)" for i in range(2000))
    text = f"""g (float[1] x) => (float[n, n] y) <float k = {{0}}, int64[2] s = {{1024, 1024}}> {{
        h0 = Expand(k, s) {products} y = Add(x, h2000) }}"""
    done = capped("explain", save_text(tmp_path, text), "--time-limit", 20)
    assert_fails(done, "constant folding passed the time limit of 20 ms", status=3)


def test_products_of_stored_weights_are_timed_from_the_first(capped, tmp_path):
    text = "g (float[1] x) => (float[n, n] y) { square = MatMul(w, w) y = Add(x, square) }"
    model = save_text(tmp_path, text, w=np.ones((700, 700), np.float32))
    assert_fails(capped("explain", model, "--time-limit", 1), "constant folding passed", status=3)


def test_the_time_limit_does_not_stop_a_large_model_from_loading(capped, tmp_path):
    text = """g (float[1, 2000] x) => (float[1, 2000] y) {
        wide = Cast<to = 1>(w) turned = Transpose(wide) scaled = Mul(turned, k)
        y = MatMul(x, scaled) }"""
    model = save_text(tmp_path, text, w=np.ones((2000, 2000), np.float16), k=np.float32(2))
    assert capped("explain", model, "--time-limit", 1).returncode == 0


# No tensor is over 1 MB, but each model holds at least 3 MB at once.
SPREAD = {
    "arena": """a = Expand(x, s) b = Softmax(a) c = LogSoftmax(a) d = Hardmax(a)
        e = Max(a, b, c, d) y = ReduceSum(e)""",
    "folded": """a = Expand(k, s) b = Sin(a) c = Cos(a) e = Max(x, a, b, c) y = ReduceSum(e)""",
    "packed": """a = Expand(x, row) b = MatMul(a, w0) c = MatMul(b, w1) d = MatMul(c, w2)
        y = ReduceSum(d)""",
    "stages": """a = Expand(x, s) at = Cast<to = 7>(x) n = Mul(at, s) b = Expand(x, n) c = Sin(b)
        m = NonZero(x) o = Shape<end = 1>(m) p = Mul(o, n) d = Expand(x, p) e = Max(a, b, c, d)
        y = ReduceSum(e)""",
}


@pytest.mark.parametrize("kind", SPREAD)
def test_the_memory_limit_applies_to_the_sum(capped, tmp_path, kind):
    weights = {f"w{i}": reals(500, 500) + i for i in range(3)}
    text = f"g (float[1] x) => (float[1] y) {{ {SPREAD[kind]} }}"
    model = save_text(tmp_path, text, s=[250_000], row=[500], k=np.float32(1), **weights)
    flags = ["run", model, "--input", save_array(tmp_path / "x.npy", [1]), "--limit"]
    assert_fails(capped(*flags, "memory_bytes=2900000"), "limit 'memory_bytes' of 2900000")
    assert capped(*flags, "memory_bytes=8000000").returncode == 0


@pytest.mark.parametrize("offset", range(4))
def test_a_table_is_not_copied_wherever_the_file_has_it(tenon, tmp_path, offset):
    table, name = reals(5000, 100), "g" * (1 + offset)
    text = name + " (int64[2] ids) => (float[2, 100] y) { y = Gather(table, ids) }"
    model = save_text(tmp_path, text, table=table)
    (y,) = tenon.run(model, [np.int64([4999, 1])], "--limit", "memory_bytes=100000")
    np.testing.assert_array_equal(y, table[[4999, 1]])


def test_the_memory_limit_counts_only_what_is_still_held(capped, tmp_path):
    text = """g (float[1] x) => (float[n] y) <int64 times = {300}, int64[1] s = {1000}> {
        piece = Expand(x, s)
        y = Loop(times, "", piece) <body = b (int64 i, bool go, float[k] old)
                                          => (bool on, float[m] new) {
            on = Identity(go) longer = Concat<axis = 0>(old, piece) new = Neg(longer) }> }"""
    flags = ["--runs", 2, "--limit", "memory_bytes=10000000"]
    assert capped("bench", save_text(tmp_path, text), *flags).returncode == 0


def test_a_loop_that_stacks_rows_stops_at_the_memory_limit(capped, tmp_path):
    stacking = endless(
        tmp_path, "new = Neg(old) row = Abs(old)", "float[n] y, float[k, 256] rows", "y, rows"
    )
    assert_fails(capped("bench", stacking, "--limit", "memory_bytes=1000000"), "'memory_bytes'")


def test_a_loop_whose_values_grow_stops_at_the_tensor_size_limit(capped, tmp_path):
    limit = ["--limit", "tensor_bytes=1000000"]
    doubling = endless(tmp_path, "new = Concat<axis = 0>(old, old)")
    assert_fails(capped("bench", doubling, *limit), "limit 'tensor_bytes'")
    stacking = endless(
        tmp_path, "new = Neg(old) row = Abs(old)", "float[n] y, float[k, 256] rows", "y, rows"
    )
    assert_fails(capped("bench", stacking, *limit), "limit 'tensor_bytes'")


def test_a_failed_allocation_is_an_error(capped, tmp_path):
    text = """g (float[1] x) => (float[1] y) <int64[1] s = {500000000}> {
        a = Expand(x, s) b = Softmax(a) c = LogSoftmax(a) d = Hardmax(a)
        e = Concat<axis = 0>(x, x) f = Sum(a, b, c, d) y = ReduceSum(f) }"""
    assert_fails(capped("bench", save_text(tmp_path, text)), "cannot allocate", status=3)
    done = capped("explain", repeated_model(tmp_path, "Neg", 1), "--threads", 256, cap=GIB // 4)
    assert (done.returncode, done.stderr[:7]) == (3, "error: ")


def test_a_mistyped_limit_gets_a_hint(tenon):
    assert_fails(tenon("run", "m.onnx", "--limit", "node=3"), "did you mean 'nodes'?")
    assert_fails(tenon("run", "m.onnx", "--limit", "nodes"), "NAME=N")
