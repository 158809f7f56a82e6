/* linearize and copy. */
#include "glue.h"

static PyObject *describe_plain_array(PyObject *array, Strided *strided) {
    PyObject *dtype = describe_array(array, strided);
    if (dtype && !is_plain_dtype(dtype))
        return PyErr_Format(PyExc_TypeError, "expected an array of plain data, got %R", dtype);
    return dtype;
}

static bool permute(const Strided *array, PyObject *minor_to_major, Strided *permuted) {
    int rank = array->rank;
    permuted->data = array->data;
    permuted->size = array->size;
    permuted->rank = rank;
    bool valid = PyTuple_Check(minor_to_major) && PyTuple_Size(minor_to_major) == rank;
    uint64_t seen = 0;
    for (int i = 0; valid && i < rank; i++) {
        Py_ssize_t axis = PyNumber_AsSsize_t(PyTuple_GetItem(minor_to_major, i), NULL);
        if (axis == -1 && PyErr_Occurred()) return false;
        valid = axis >= 0 && axis < rank && !(seen >> axis & 1);
        if (!valid) break;
        seen |= (uint64_t)1 << axis;
        permuted->dims[rank - 1 - i] = array->dims[axis];
        permuted->strides[rank - 1 - i] = array->strides[axis];
    }
    if (!valid)
        PyErr_Format(PyExc_ValueError, "expected a tuple that permutes %d axes, got %R", rank,
                     minor_to_major);
    return valid;
}

/* A large buffer starts on a cache line, so that no vector store straddles two. */
static PyObject *new_buffer(size_t size, uint8_t **data) {
    ptrdiff_t length = (ptrdiff_t)size;
    if (size < 16384 || size > PTRDIFF_MAX - CACHE_LINE)
        return new_array(uint8_dtype, 1, &length, data);
    ptrdiff_t padded = length + CACHE_LINE;
    PyObject *owner = new_array(uint8_dtype, 1, &padded, data);
    if (!owner) return NULL;
    *data += (0 - (uintptr_t)*data) % CACHE_LINE;
    PyObject *buffer = new_view(uint8_dtype, 1, &length, *data, owner, true);
    Py_DECREF(owner);
    return buffer;
}

static void pack_without_gil(const Strided *array, uint8_t *out) {
    PyThreadState *saved = release_gil_for(packed_size(array));
    pack(array, out);
    restore_gil(saved);
}

static PyObject *py_linearize(PyObject *Py_UNUSED(module), PyObject *const *args,
                              Py_ssize_t count) {
    Strided array, permuted;
    if (!expect_arguments(count, 2) || !describe_plain_array(args[0], &array) ||
        !permute(&array, args[1], &permuted))
        return NULL;
    uint8_t *out;
    PyObject *buffer = new_buffer(packed_size(&permuted), &out);
    if (buffer) pack_without_gil(&permuted, out);
    return buffer;
}

static PyObject *py_copy(PyObject *Py_UNUSED(module), PyObject *source) {
    Strided array;
    uint8_t *out;
    PyObject *dtype = describe_plain_array(source, &array);
    PyObject *copy = dtype ? new_array(dtype, array.rank, array.dims, &out) : NULL;
    if (copy) pack_without_gil(&array, out);
    return copy;
}

PyMethodDef layout_functions[] = {
    FAST_FUNCTION(linearize),
    {"copy", py_copy, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};
