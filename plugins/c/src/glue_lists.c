/* pack_numbers. The walk runs no Python code, so nothing can change a list under it. */
#include "glue.h"

typedef PyObject *GetItem(PyObject *, Py_ssize_t);

/* Returns how to index an exact list or tuple, or NULL for anything else. */
static GetItem *open_row(PyObject *row, Py_ssize_t *size) {
    if (PyList_CheckExact(row)) return *size = PyList_Size(row), PyList_GetItem;
    if (PyTuple_CheckExact(row)) return *size = PyTuple_Size(row), PyTuple_GetItem;
    return NULL;
}

SPECIALIZED bool pack_number(PyObject *item, bool floats, uint8_t *out) {
    if (floats) return PyFloat_CheckExact(item) && (*(double *)out = PyFloat_AsDouble(item), true);
    if (!PyLong_CheckExact(item)) return false;
    int overflow;
    *(int64_t *)out = PyLong_AsLongLongAndOverflow(item, &overflow);
    return !overflow;
}

/* Returns the position after what it wrote, or NULL if `row` is not as its first leaf promised. */
static uint8_t *pack_row(PyObject *row, const ptrdiff_t *dims, int rank, bool floats,
                         uint8_t *out) {
    Py_ssize_t size;
    GetItem *get = open_row(row, &size);
    if (!get || size != dims[0]) return NULL;
    if (rank > 1) {
        for (Py_ssize_t i = 0; out && i < size; i++)
            out = pack_row(get(row, i), dims + 1, rank - 1, floats, out);
        return out;
    }
    for (Py_ssize_t i = 0; i < size; i++, out += 8)
        if (!pack_number(get(row, i), floats, out)) return NULL;
    return out;
}

static PyObject *py_pack_numbers(PyObject *Py_UNUSED(module), PyObject *const *args,
                                 Py_ssize_t count) {
    size_t room, most_rank;
    if (!expect_arguments(count, 2) || !get_size(args[1], 0, &room) ||
        !get_size(args[1], 1, &most_rank))
        return NULL;
    ptrdiff_t dims[MAX_RANK];
    int rank = 0;
    PyObject *first = args[0];
    Py_ssize_t size;
    for (GetItem *get; (get = open_row(first, &size)); first = get(first, 0)) {
        if (!size || (size_t)rank == min_size(most_rank, MAX_RANK)) return Py_NewRef(Py_False);
        dims[rank++] = size;
        room /= (size_t)size;
    }
    bool floats = PyFloat_CheckExact(first);
    if (!rank || room < 8 || !(floats || PyLong_CheckExact(first))) return Py_NewRef(Py_False);
    uint8_t *out;
    PyObject *array = new_array(floats ? float64_dtype : int64_dtype, rank, dims, &out);
    if (!array || pack_row(args[0], dims, rank, floats, out)) return array;
    Py_DECREF(array);
    return Py_NewRef(Py_False);
}

PyMethodDef list_functions[] = {FAST_FUNCTION(pack_numbers), {NULL, NULL, 0, NULL}};
