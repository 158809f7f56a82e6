/* philox and permute. */
#include "glue.h"

#include "philox.h"
#include "threads.h"

typedef struct {
    Strided streams;
    size_t count;
    uint32_t *out;
} Draw;

/* The range counts blocks of four words, through all the streams. */
static void draw_range(const void *context, size_t begin, size_t end) {
    const Draw *draw = context;
    ptrdiff_t step = draw->streams.strides[1];
    size_t row = begin / draw->count, skip = begin % draw->count;
    for (; begin < end; row++, skip = 0) {
        const uint8_t *stream = draw->streams.data + (ptrdiff_t)row * draw->streams.strides[0];
        uint64_t low = load64(stream) + skip, high = load64(stream + step) + (low < skip);
        size_t count = min_size(draw->count - skip, end - begin);
        philox(low, high, load64(stream + 2 * step), count, draw->out + 4 * begin);
        begin += count;
    }
}

static PyObject *py_philox(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    Draw draw;
    if (!expect_arguments(count, 2) || !describe_array(args[0], &draw.streams)) return NULL;
    if (draw.streams.rank != 2 || draw.streams.dims[1] != 3 || draw.streams.size != 8)
        return PyErr_Format(PyExc_TypeError, "expected streams of uint64, in three columns");
    Py_ssize_t blocks = PyNumber_AsSsize_t(args[1], NULL);
    if (blocks == -1 && PyErr_Occurred()) return NULL;
    if (blocks < 0 || blocks > PY_SSIZE_T_MAX / 16)
        return PyErr_Format(PyExc_ValueError, "expected a count of blocks, got %R", args[1]);
    uint8_t *out;
    ptrdiff_t dims[] = {draw.streams.dims[0], 4 * blocks};
    PyObject *words = new_array(uint32_dtype, 2, dims, &out);
    if (!words || !dims[0] || !blocks) return words;
    draw.count = (size_t)blocks, draw.out = (uint32_t *)out;
    size_t total = (size_t)dims[0] * draw.count;
    PyThreadState *saved = release_gil_for(16 * total);
    parallel_for(draw_range, &draw, total, 16 * total);
    restore_gil(saved);
    return words;
}

static PyObject *py_permute(PyObject *Py_UNUSED(module), PyObject *arg) {
    Strided words;
    if (!describe_array(arg, &words)) return NULL;
    if (words.rank != 1 || words.size != 4)
        return PyErr_Format(PyExc_TypeError, "expected a vector of uint32");
    ptrdiff_t size = words.dims[0] + 1;
    uint8_t *out;
    PyObject *array = new_array(int64_dtype, 1, &size, &out);
    if (!array) return NULL;
    int64_t *order = (int64_t *)out;
    PyThreadState *saved = release_gil_for(8 * (size_t)size);
    for (ptrdiff_t i = 0; i < size; i++) order[i] = i;
    for (ptrdiff_t i = 0; i + 1 < size; i++) {
        int64_t *other = order + i + load32(words.data + i * words.strides[0]) % (size_t)(size - i);
        int64_t held = order[i];
        order[i] = *other, *other = held;
    }
    restore_gil(saved);
    return array;
}

PyMethodDef random_functions[] = {
    FAST_FUNCTION(philox),
    {"permute", py_permute, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};
