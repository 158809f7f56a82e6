/* interpolate, resample, adjust_hue, adjust_saturation and unfilter_png. */
#include "glue.h"

#include <math.h>

#include "pixels.h"
#include "png.h"
#include "threads.h"

static bool describe(PyObject *array, const char *name, int rank, PyObject *dtype, PyObject *other,
                     Strided *strided) {
    PyObject *found = describe_array(array, strided);
    if (!found) return false;
    if (strided->rank == rank && (PyObject_RichCompareBool(found, dtype, Py_EQ) == 1 ||
                                  (other && PyObject_RichCompareBool(found, other, Py_EQ) == 1)))
        return true;
    return PyErr_Format(PyExc_TypeError, "expected %s of rank %d and %R", name, rank, dtype);
}

static float float_at(const Strided *vector, size_t index) {
    float value;
    memcpy(&value, vector->data + (ptrdiff_t)index * vector->strides[0], sizeof value);
    return value;
}

static bool make_taps(Taps *taps, ptrdiff_t count, ptrdiff_t each) {
    size_t total = (size_t)count * (size_t)each;
    taps->count = (size_t)count, taps->each = (size_t)each;
    taps->at = PyMem_New(ptrdiff_t, total), taps->weights = PyMem_New(float, total);
    return (taps->at && taps->weights) || PyErr_NoMemory();
}

static ptrdiff_t clamp(double index, ptrdiff_t size) {
    return index >= size ? size - 1 : index > 0 ? (ptrdiff_t)index : 0;
}

/* Makes the taps of an axis of `size` pixels from the arguments that start at `args`. */
typedef bool ReadTaps(PyObject *const *args, ptrdiff_t size, Taps *taps);

static bool read_places(PyObject *const *args, ptrdiff_t size, Taps *taps) {
    Strided places;
    if (!describe(args[0], "places", 1, float32_dtype, NULL, &places) ||
        !make_taps(taps, places.dims[0], 2))
        return false;
    for (size_t i = 0; i < taps->count; i++) {
        float place = float_at(&places, i), below = floorf(place);
        taps->at[2 * i] = clamp(below, size);
        taps->at[2 * i + 1] = clamp((double)below + (place > below), size);
        taps->weights[2 * i + 1] = place - below;
    }
    return true;
}

static bool read_weights(PyObject *const *args, ptrdiff_t size, Taps *taps) {
    Strided indices, weights;
    if (!describe(args[0], "indices", 2, int64_dtype, NULL, &indices) ||
        !describe(args[1], "weights", 2, float32_dtype, NULL, &weights))
        return false;
    if (!indices.dims[1] || memcmp(indices.dims, weights.dims, 2 * sizeof *indices.dims))
        return PyErr_Format(PyExc_ValueError, "expected one or more indices, each with a weight");
    if (!make_taps(taps, indices.dims[0], indices.dims[1])) return false;
    pack(&weights, (uint8_t *)taps->weights);
    ptrdiff_t *at = taps->at;
    for (ptrdiff_t i = 0; i < indices.dims[0]; i++)
        for (ptrdiff_t k = 0; k < indices.dims[1]; k++) {
            const uint8_t *index = indices.data + i * indices.strides[0] + k * indices.strides[1];
            *at++ = clamp((double)(int64_t)load64(index), size);
        }
    return true;
}

/* `each` is how many arguments an axis has. */
static PyObject *resize(PyObject *const *args, Py_ssize_t count, int each, ReadTaps *read,
                        Task *task) {
    volatile bool failed = false;
    Resizing job = {.failed = &failed};
    const ptrdiff_t *old = job.images.dims;
    if (!expect_arguments(count, 1 + 2 * each) ||
        !describe(args[0], "images", 4, float32_dtype, uint8_dtype, &job.images))
        return NULL;
    if (!old[1] || !old[2]) return PyErr_Format(PyExc_ValueError, "expected images with pixels");
    PyObject *resized = NULL;
    if (read(args + 1, old[1], &job.rows) && read(args + 1 + each, old[2], &job.columns)) {
        ptrdiff_t dims[] = {old[0], (ptrdiff_t)job.rows.count, (ptrdiff_t)job.columns.count,
                            old[3]};
        uint8_t *out;
        resized = new_array(float32_dtype, 4, dims, &out);
        size_t rows = (size_t)dims[0] * job.rows.count;
        size_t bytes = rows * job.columns.count * (size_t)dims[3] * sizeof(float);
        if (resized && bytes) {
            job.out = (float *)out;
            PyThreadState *saved = release_gil_for(bytes);
            parallel_for(task, &job, rows, bytes);
            restore_gil(saved);
        }
    }
    PyMem_Free(job.rows.at), PyMem_Free(job.rows.weights);
    PyMem_Free(job.columns.at), PyMem_Free(job.columns.weights);
    if (!failed) return resized;
    Py_DECREF(resized);
    return PyErr_NoMemory();
}

static PyObject *py_interpolate(PyObject *Py_UNUSED(module), PyObject *const *args,
                                Py_ssize_t count) {
    return resize(args, count, 1, read_places, interpolate_rows);
}

static PyObject *py_resample(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    return resize(args, count, 2, read_weights, resample_rows);
}

typedef void Adjust(float *pixels, size_t count, float amount);

typedef struct {
    Strided amounts;
    size_t each;
    float *pixels;
    Adjust *adjust;
} Adjusting;

/* The range counts pixels, through all the images. */
static void adjust_range(const void *context, size_t begin, size_t end) {
    const Adjusting *job = context;
    while (begin < end) {
        size_t count = min_size(job->each - begin % job->each, end - begin);
        job->adjust(job->pixels + 3 * begin, count, float_at(&job->amounts, begin / job->each));
        begin += count;
    }
}

static PyObject *adjusted(PyObject *const *args, Py_ssize_t count, Adjust *adjust) {
    Strided pixels;
    Adjusting job = {.adjust = adjust};
    if (!expect_arguments(count, 2) ||
        !describe(args[0], "pixels", 3, float32_dtype, NULL, &pixels) ||
        !describe(args[1], "amounts", 1, float32_dtype, NULL, &job.amounts))
        return NULL;
    if (pixels.dims[2] != 3 || pixels.dims[0] != job.amounts.dims[0])
        return PyErr_Format(PyExc_ValueError, "expected RGB, and an amount for each image");
    uint8_t *out;
    PyObject *result = new_array(float32_dtype, 3, pixels.dims, &out);
    size_t bytes = packed_size(&pixels);
    if (!result || !bytes) return result;
    job.each = (size_t)pixels.dims[1], job.pixels = (float *)out;
    PyThreadState *saved = release_gil_for(bytes);
    pack(&pixels, out);
    parallel_for(adjust_range, &job, bytes / (3 * sizeof(float)), bytes);
    restore_gil(saved);
    return result;
}

static PyObject *py_adjust_hue(PyObject *Py_UNUSED(module), PyObject *const *args,
                               Py_ssize_t count) {
    return adjusted(args, count, adjust_hue);
}

static PyObject *py_adjust_saturation(PyObject *Py_UNUSED(module), PyObject *const *args,
                                      Py_ssize_t count) {
    return adjusted(args, count, adjust_saturation);
}

typedef struct {
    const uint8_t *lines, *zeros;
    size_t height, size, step;
    uint8_t *out;
} Unfiltering;

static void unfilter_images(const void *context, size_t begin, size_t end) {
    const Unfiltering *job = context;
    for (size_t row = begin * job->height; row < end * job->height; row++) {
        const uint8_t *line = job->lines + row * (job->size + 1);
        uint8_t *out = job->out + row * job->size;
        const uint8_t *above = row % job->height ? out - job->size : job->zeros;
        unfilter_row(*line, line + 1, above, job->size, job->step, out);
    }
}

static PyObject *py_unfilter_png(PyObject *Py_UNUSED(module), PyObject *const *args,
                                 Py_ssize_t count) {
    Strided lines;
    if (!expect_arguments(count, 2) || !describe(args[0], "lines", 3, uint8_dtype, NULL, &lines))
        return NULL;
    Py_ssize_t step = PyNumber_AsSsize_t(args[1], NULL);
    if (step == -1 && PyErr_Occurred()) return NULL;
    ptrdiff_t dims[] = {lines.dims[0], lines.dims[1], lines.dims[2] - 1};
    if (step < 1 || step > 8 || dims[2] < 0 || dims[2] % step)
        return PyErr_Format(PyExc_ValueError, "expected lines of whole pixels of 1 to 8 bytes");
    Unfiltering job = {lines.data, NULL, (size_t)dims[1], (size_t)dims[2], (size_t)step, NULL};
    PyObject *rows = new_array(uint8_dtype, 3, dims, &job.out);
    if (!rows || !dims[0] || !dims[1] || !dims[2]) return rows;
    size_t bytes = packed_size(&lines);
    bool is_packed = lines.strides[2] == 1 && (dims[1] == 1 || lines.strides[1] == lines.dims[2]) &&
                     (dims[0] == 1 || lines.strides[0] == dims[1] * lines.dims[2]);
    uint8_t *scratch = PyMem_Calloc(job.size + (is_packed ? 0 : bytes), 1);
    if (!scratch) return Py_DECREF(rows), PyErr_NoMemory();
    PyThreadState *saved = release_gil_for(bytes);
    job.zeros = scratch;
    if (!is_packed) pack(&lines, scratch + job.size), job.lines = scratch + job.size;
    parallel_for(unfilter_images, &job, (size_t)dims[0], bytes);
    restore_gil(saved);
    PyMem_Free(scratch);
    return rows;
}

PyMethodDef pixel_functions[] = {
    FAST_FUNCTION(interpolate),       FAST_FUNCTION(resample),     FAST_FUNCTION(adjust_hue),
    FAST_FUNCTION(adjust_saturation), FAST_FUNCTION(unfilter_png), {NULL, NULL, 0, NULL},
};
