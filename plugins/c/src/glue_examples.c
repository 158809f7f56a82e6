/* The kernels that parse Examples and SequenceExamples, and sparse_indices. */
#include "glue.h"

#include "example.h"

static PyObject *new_vector(PyObject *dtype, size_t count, uint8_t **data) {
    return new_array(dtype, 1, &(ptrdiff_t){(ptrdiff_t)count}, data);
}

static PyObject *counts_array(Pile counts) {
    uint8_t *data;
    PyObject *array = new_vector(int64_dtype, counts.count, &data);
    if (array && counts.count) memcpy(data, counts.items, counts.count * sizeof(int64_t));
    return array;
}

static PyObject *numbers_array(const Column *column) {
    uint8_t *data;
    PyObject *dtype = column->kind == FLOAT_LIST ? float32_dtype : int64_dtype;
    PyObject *array = new_vector(dtype, column->values, &data);
    if (!array) return NULL;
    PyThreadState *saved = release_gil_for(column->values);
    bool decoded = column_decode(column, data);
    restore_gil(saved);
    if (decoded) return array;
    Py_DECREF(array);
    return PyErr_NoMemory();
}

static PyObject *column_tuple(const Column *column, Section section) {
    PyObject *values = column->kind == BYTES_LIST
                           ? strings_array(column->runs.items, column->values)
                           : numbers_array(column);
    PyObject *counts = values ? counts_array(column->counts) : NULL;
    if (section == FEATURES) return Py_BuildValue("(NN)", values, counts);
    return Py_BuildValue("(NNN)", values, counts, counts ? counts_array(column->steps) : NULL);
}

/* The keys stay borrowed: tuples and bytes cannot change. */
static bool get_features(PyObject *features, Column *columns, Py_ssize_t count) {
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *feature = PyTuple_GetItem(features, i), *key = PyTuple_GetItem(feature, 0);
        size_t kind;
        if (!key || !borrow_bytes(key, &columns[i].key) || !get_size(feature, 1, &kind))
            return false;
        if (kind < BYTES_LIST || kind > INT64_LIST)
            return PyErr_Format(PyExc_ValueError, "expected a kind from 1 to 3 in %R", feature);
        columns[i].kind = (Kind)kind;
    }
    return true;
}

static PyObject *scan(const Strings *records, Section section, Column *columns, Py_ssize_t count) {
    Fault fault = {0};
    PyThreadState *saved = release_gil_for(records->bytes);
    ExampleStatus status =
        example_scan(records->items, records->count, section, columns, (size_t)count, &fault);
    restore_gil(saved);
    Py_ssize_t record = (Py_ssize_t)fault.record;
    if (status == EXAMPLE_MALFORMED) return reject("(sn)", "malformed", record);
    if (status == EXAMPLE_WRONG_KIND)
        return reject("(snni)", "kind", record, (Py_ssize_t)fault.column, (int)fault.found);
    PyObject *result = status == EXAMPLE_OK ? PyList_New(count) : PyErr_NoMemory();
    for (Py_ssize_t i = 0; result && i < count; i++) {
        PyObject *column = column_tuple(&columns[i], section);
        if (!column || PyList_SetItem(result, i, column) < 0) Py_CLEAR(result);
    }
    return result;
}

static PyObject *parse(PyObject *const *args, Py_ssize_t count, Section section,
                       bool (*borrow)(PyObject *, Strings *)) {
    Strings records;
    if (!expect_arguments(count, 2) || (count = PyTuple_Size(args[1])) < 0 ||
        !borrow(args[0], &records))
        return NULL;
    Column *columns = PyMem_Calloc((size_t)count, sizeof *columns);
    PyObject *result = columns ? NULL : PyErr_NoMemory();
    if (columns && get_features(args[1], columns, count))
        result = scan(&records, section, columns, count);
    for (Py_ssize_t i = 0; columns && i < count; i++) column_free(&columns[i]);
    PyMem_Free(columns);
    release_strings(&records);
    return result;
}

static PyObject *py_parse_examples(PyObject *Py_UNUSED(module), PyObject *const *args,
                                   Py_ssize_t count) {
    return parse(args, count, FEATURES, borrow_strings);
}

static PyObject *py_parse_example_spans(PyObject *Py_UNUSED(module), PyObject *const *args,
                                        Py_ssize_t count) {
    return parse(args, count, FEATURES, borrow_spans);
}

static PyObject *py_parse_feature_lists(PyObject *Py_UNUSED(module), PyObject *const *args,
                                        Py_ssize_t count) {
    return parse(args, count, FEATURE_LISTS, borrow_strings);
}

static size_t count_at(const Strided *counts, ptrdiff_t row) {
    int64_t count = (int64_t)load64(counts->data + row * counts->strides[0]);
    return count < 0 ? 0 : (size_t)(count > PTRDIFF_MAX ? PTRDIFF_MAX : count);
}

enum { SHORT_ROW = 16 };

SPECIALIZED void number_row(int64_t *out, int64_t row, size_t length) {
    for (size_t place = 0; place < length; place++) *out++ = row, *out++ = (int64_t)place;
}

static PyObject *py_sparse_indices(PyObject *Py_UNUSED(module), PyObject *const *args,
                                   Py_ssize_t count) {
    Strided counts;
    if (!expect_arguments(count, 1) || !describe_array(args[0], &counts)) return NULL;
    if (counts.rank != 1 || counts.size != sizeof(int64_t))
        return PyErr_Format(PyExc_TypeError, "expected a vector of int64");
    size_t left = 0;
    for (ptrdiff_t row = 0; row < counts.dims[0]; row++)
        if ((left += count_at(&counts, row)) > PTRDIFF_MAX / 16) return PyErr_NoMemory();
    uint8_t *data;
    PyObject *array = new_array(int64_dtype, 2, (ptrdiff_t[]){(ptrdiff_t)left, 2}, &data);
    if (!array) return NULL;
    int64_t *out = (int64_t *)data;
    /* `left` bounds the writes, even if another thread changes the counts. */
    for (ptrdiff_t row = 0; row < counts.dims[0]; row++) {
        size_t length = min_size(count_at(&counts, row), left);
        /* Too many is quicker than a loop whose end the CPU cannot guess; later rows overwrite. */
        if (length <= SHORT_ROW && left >= SHORT_ROW) number_row(out, row, SHORT_ROW);
        else number_row(out, row, length);
        out += 2 * length;
        left -= length;
    }
    memset(out, 0, left * 2 * sizeof *out);
    return array;
}

PyMethodDef example_functions[] = {
    FAST_FUNCTION(parse_examples),
    FAST_FUNCTION(parse_example_spans),
    FAST_FUNCTION(parse_feature_lists),
    FAST_FUNCTION(sparse_indices),
    {NULL, NULL, 0, NULL},
};
