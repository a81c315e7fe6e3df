import numpy as np
import pytest

import kernwell
from kernwell._signatures import parameters_of

SOURCE = """
typedef struct { float scale; int shift; } Rule;
// KW_KERNEL void add(int a comment) is not a declaration.
KW_KERNEL void add(float factor, __global const float* x, __global float* y, unsigned int count) {
  const size_t i = get_global_id(0);
  if (i < count) y[i] += factor * x[i] + OFFSET;
}
KW_KERNEL void follow(Rule rule, __global Rule* copy) {
  if (get_global_id(0) == 0) *copy = rule;
}
"""
RULE = np.dtype([("scale", "f4"), ("shift", "i4")])


@pytest.fixture
def program(device):
    return kernwell.Program(SOURCE, defines={"OFFSET": 1}, device=device)


def test_arrays_go_there_and_back(program, device):
    x = np.arange(1000, dtype="f4")
    whole = np.ones(2000, "f4")
    program.launch("add", len(x), 2, x, whole[::2], len(x))
    assert (whole[::2] == 2 * x + 2).all()
    assert (whole[1::2] == 1).all()
    program.launch("add", len(x), np.float64(0.5), x, x, np.int64(len(x)))
    assert (x == 1.5 * np.arange(1000) + 1).all()
    program.launch("add", 0, 1, x[:0], x[:0], 0)
    assert program.device == device


def test_structs_are_numpys_records(program):
    copy = np.zeros(1, RULE)
    program.launch("follow", 1, np.array((2.5, -3), RULE), copy)
    assert copy.tolist() == [(2.5, -3)]


@pytest.mark.parametrize(
    ("text", "is_pointer", "dtype"),
    [
        ("unsigned n", False, "u4"),
        ("const signed n", False, "i4"),
        ("long unsigned int n", False, "u8"),
        ("short int n", False, "i2"),
        ("__global signed char* const restrict x", True, "i1"),
        ("__global float y[]", True, "f4"),
        ("__global uchar4 *pixels", True, "u1"),
        ("float2 point", False, None),
        ("Rule rule", None, None),
    ],
)
def test_a_parameter_is_read_however_it_is_spelt(text, is_pointer, dtype):
    (parameter,) = parameters_of(f"KW_KERNEL void k({text}) {{}}", "k")
    assert parameter.is_pointer is is_pointer
    assert parameter.dtype is (dtype and np.dtype(dtype))


FLOATS = np.zeros(4, "f4")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("add", 4, 1, np.zeros(4), FLOATS, 4), "argument 2 .* of float32, not of float64"),
        (("add", 4, 1, FLOATS, [0.0] * 4, 4), "argument 3 .* a NumPy array"),
        (("add", 4, FLOATS, FLOATS, FLOATS, 4), "argument 1 .* a number"),
        (("add", 4, 1, FLOATS, FLOATS, -4), "a uint32, which -4 is not"),
        (("add", 4, 1, FLOATS, FLOATS, 4.5), "a uint32"),
        (("add", 4, 1, FLOATS), "takes 4 arguments, not 2"),
        (("add", 3, 1, FLOATS[1:], FLOATS[:3], 3), "overlap"),
        (("follow", 1, 2.5, np.zeros(1, RULE)), "exact type"),
        (("absent", 1, 2.5), "cannot find kernel 'absent'"),
    ],
)
def test_arguments_that_would_be_misread_are_refused(program, arguments, message):
    with pytest.raises(kernwell.Error, match=message):
        program.launch(*arguments)


def test_a_compile_error_cites_the_users_line(device):
    with pytest.raises(kernwell.CompileError, match=r"mine\.cl[:(]6") as raised:
        kernwell.Program(SOURCE, name="mine.cl", device=device)
    assert "OFFSET" in str(raised.value)
    assert raised.value.code != 0
