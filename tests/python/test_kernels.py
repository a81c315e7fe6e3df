import shutil

import numpy as np
import pytest

import kernwell
from kernwell._signatures import Kind, parameters_of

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
ALIASES = """#define WIDE double
typedef WIDE Real;
#ifdef A
#define EITHER int
#else
#define EITHER long
#endif
"""
PLAIN = """
typedef float Real;
kernel void scale(global Real* image, int width, Real factor) {
  image[get_global_id(1) * width + get_global_id(0)] *= factor / 2;
}
kernel void sum_groups(constant int* values, local int* tile, global int* sums) {
  tile[get_local_id(0)] = values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) sums[get_group_id(0)] = tile[0] + tile[1] + tile[2];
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
    ("text", "kind", "dtype"),
    [
        ("unsigned n", Kind.VALUE, "u4"),
        ("const signed n", Kind.VALUE, "i4"),
        ("long unsigned int n", Kind.VALUE, "u8"),
        ("short int n", Kind.VALUE, "i2"),
        ("__global signed char* const restrict x", Kind.POINTER, "i1"),
        ("__global float y[]", Kind.POINTER, "f4"),
        ("__global uchar4 *pixels", Kind.POINTER, "u1"),
        ("float2 point", Kind.VALUE, None),
        ("Rule rule", Kind.UNKNOWN, None),
        ("Real* x", Kind.POINTER, "f8"),
        ("EITHER n", Kind.UNKNOWN, None),
        ("local Real* tile", Kind.LOCAL, None),
    ],
)
def test_a_parameter_is_read_however_it_is_spelt(text, kind, dtype):
    (parameter,) = parameters_of(f"{ALIASES}KW_KERNEL void k({text}) {{}}", "k")
    assert parameter.kind is kind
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


def test_device_arrays_stay_on_the_device(device):
    program = kernwell.Program(PLAIN, device=device)
    values = np.arange(35, dtype="f4").reshape(5, 7)
    image = program.array(values.T.copy().T)
    start = program.record()
    for factor in (4, np.float32(6), 1.0):
        program.launch("scale", (7, 5), image, np.int32(7), factor)
    assert 0 <= program.record().seconds_since(start) < 300
    assert (image.shape, image.dtype, image.device) == ((5, 7), np.float32, device)
    assert (np.asarray(image) == 3 * values).all()

    image.set(2)
    kernwell.Program(SOURCE, defines={"OFFSET": 1}, device=device).launch(
        "add", 35, 1, values, image, 35
    )
    assert (image.numpy() == values + 3).all()
    assert program.zeros((0, 3), "u1").numpy().shape == (0, 3)


def test_groups_and_local_memory(device):
    program = kernwell.Program(PLAIN, device=device)
    sums = program.zeros(2, np.int32)
    values, tile = np.arange(6, dtype="i4"), kernwell.LocalMemory(3, np.int32)
    program.launch("sum_groups", [np.int64(6)], values, tile, sums, group=3)
    assert sums.numpy().tolist() == [3, 12]
    for arguments, group, message in [
        ((values, values, sums), 3, "argument 2 .*LocalMemory"),
        ((values, tile, program.zeros(2, "f4")), 3, "argument 3 .* int32, not of float32"),
        ((values, tile, sums), 4, "do not divide"),
        ((values, tile, sums), (1, 1, 1, 1), "three dimensions"),
        ((values, tile, sums), -3, "whole number"),
    ]:
        with pytest.raises(kernwell.UsageError, match=message):
            program.launch("sum_groups", 6, *arguments, group=group)


@pytest.mark.parametrize("number", [2**31, -(2**31) - 1, 1.5, np.float32(1), 2**70])
def test_a_number_that_does_not_fit_is_refused_beside_device_arrays(device, number):
    program = kernwell.Program(PLAIN, device=device)
    with pytest.raises(kernwell.UsageError, match="takes a int32"):
        program.launch("scale", 1, program.zeros(1, "f4"), number, 1)


def test_plain_opencl_takes_the_opencl_device_of_the_same_gpu(python, mock_cuda, tmp_path):
    for name, bus in (("a", 9), ("b", 1)):
        library = tmp_path / f"{name}.so"
        shutil.copy(mock_cuda["LD_LIBRARY_PATH"] / "libmock_opencl.so", library)
        (tmp_path / f"{name}.so.conf").write_text(f"extensions=cl_khr_pci_bus_info\nbus={bus}\n")
        (tmp_path / f"{name}.icd").write_text(str(library))
    script = """import kernwell
for start in ("kernel", "KW_KERNEL"):
    print(kernwell.Program(start + " void k(global int* x) {}").device)"""
    machine = {**mock_cuda, "OCL_ICD_VENDORS": tmp_path, "OCL_ICD_FILENAMES": ""}
    assert python(script, **{**machine, "KERNWELL_BACKENDS": ""}).split() == ["opencl:1", "cuda:0"]
    assert python(script, **machine).split() == ["cuda:0", "cuda:0"]


def test_a_long_compilation_shows_progress_and_can_be_interrupted(python, mock_cuda, tmp_path):
    shutil.copy(mock_cuda["LD_LIBRARY_PATH"] / "libmock_opencl.so", tmp_path / "a.so")
    (tmp_path / "a.so.conf").write_text("source=endless\nspin=source\n")
    script = """import os, signal, kernwell
def interrupt(stage, done):
    print(stage)
    os.kill(os.getpid(), signal.SIGINT)
try:
    kernwell.Program("kernel void endless() {}", progress=interrupt)
except KeyboardInterrupt:
    print("interrupted")"""
    said = python(
        script,
        OCL_ICD_VENDORS=tmp_path / "a.so",
        KERNWELL_BACKENDS="opencl",
        CUDA_VISIBLE_DEVICES="",
    )
    assert said.split() == ["compiling", "interrupted"]


def test_a_comparison_names_the_array_the_place_and_the_distance():
    source = """kernel void k(global const float* same, global float2* moved, int width) {
    #ifdef __FAST_RELAXED_MATH__
      if (get_global_id(1) == 1 && get_global_id(0) == 2) moved[width + 2].y = 1 + 0x1p-22f;
    #endif
    }"""
    moved = np.ones((2, 3, 2), "f4")
    found = kernwell.compare_devices(source, "k", (3, 2), np.zeros(4, "f4"), moved, 3)
    assert not found.agrees
    assert (moved == 1).all()
    for run in found.runs:
        is_moved = run.precision == "fast" and run.device.startswith("opencl")
        expected = [("moved", 1, (1, 2, 1), 2)] * is_moved
        assert [
            (d.argument, d.differing, d.worst, d.worst_ulp) for d in run.differences
        ] == expected
    assert "moved: 1 of 12 differ, first at [1, 2, 1]; the worst is 2 ULP off" in str(found)


@pytest.mark.parametrize(
    "source",
    [
        "void kernel k(global float* x) {}",
        "kernel void __attribute__((reqd_work_group_size(4, 1, 1))) k(global float* x) {}",
        "kernel void k(global float *x);\nkernel void k(global float* x) {}",
        "#define T \\\r\n float\r\nkernel void k(global T* x) {}",
    ],
)
def test_a_kernel_is_found_however_its_head_is_written(source):
    assert [parameter.dtype for parameter in parameters_of(source, "k")] == [np.float32]


def test_vectors_are_numbers_records_or_complex(device):
    source = """kernel void add(global float2* x, float2 a) { x[get_global_id(0)] += a; }
    kernel void points(global float3* x) {}"""
    program = kernwell.Program(source, device=device)
    numbers, records = program.zeros(2, "c8"), np.zeros(2, "f4,f4")
    for vector in ([1, 2], np.complex64(1 + 2j), np.array((1, 2), "f4,f4")):
        program.launch("add", 2, numbers, vector)
        program.launch("add", 2, records, vector)
    assert (numbers.numpy().tolist(), records.tolist()) == ([3 + 6j] * 2, [(3, 6)] * 2)
    with pytest.raises(kernwell.UsageError, match="takes 2 numbers of float32"):
        program.launch("add", 2, numbers, np.float64(1))
    with pytest.raises(kernwell.UsageError, match="stored as four"):
        program.launch("points", 2, program.zeros((2, 3), "f4"))
