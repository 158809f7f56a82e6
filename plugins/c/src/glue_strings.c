/* hash_strings and measure_strings. */
#include "glue.h"

#include "hashes.h"

typedef uint64_t Hash(const uint8_t *data, size_t size, const uint64_t key[2]);

static Hash *hash_named(PyObject *method) {
    static const struct {
        const char *name;
        Hash *hash;
    } hashes[] = {{"farm", farm_hash}, {"sip", sip_hash}, {"murmur", murmur_hash}};
    for (size_t i = 0; PyUnicode_Check(method) && i < COUNT_OF(hashes); i++)
        if (!PyUnicode_CompareWithASCIIString(method, hashes[i].name)) return hashes[i].hash;
    PyErr_Format(PyExc_ValueError, "expected the name of a hash, got %R", method);
    return NULL;
}

static bool get_key(PyObject *tuple, uint64_t key[2]) {
    for (int i = 0; i < 2; i++) {
        PyObject *item = PyTuple_GetItem(tuple, i);
        if (!item) return false;
        key[i] = PyLong_AsUnsignedLongLong(item);
        if (PyErr_Occurred()) return false;
    }
    return true;
}

static PyObject *py_hash_strings(PyObject *Py_UNUSED(module), PyObject *const *args,
                                 Py_ssize_t count) {
    Hash *hash;
    uint64_t key[2];
    Strings strings;
    if (!expect_arguments(count, 3) || !(hash = hash_named(args[1])) || !get_key(args[2], key) ||
        !borrow_strings(args[0], &strings))
        return NULL;
    uint8_t *out;
    PyObject *hashes = new_array(uint64_dtype, 1, &(ptrdiff_t){(ptrdiff_t)strings.count}, &out);
    PyThreadState *saved = release_gil_for(strings.bytes);
    for (size_t i = 0; hashes && i < strings.count; i++) {
        Reader item = strings.items[i];
        ((uint64_t *)out)[i] = hash(item.pos, (size_t)(item.end - item.pos), key);
    }
    restore_gil(saved);
    release_strings(&strings);
    return hashes;
}

static PyObject *py_measure_strings(PyObject *Py_UNUSED(module), PyObject *const *args,
                                    Py_ssize_t count) {
    Strided strings;
    PyObject *dtype = expect_arguments(count, 1) ? describe_array(args[0], &strings) : NULL;
    if (!dtype) return NULL;
    if (strings.rank != 1 || !is_object_dtype(dtype))
        return PyErr_Format(PyExc_TypeError, "expected a vector of objects");
    uint8_t *out;
    PyObject *lengths = new_array(int64_dtype, 1, strings.dims, &out);
    for (ptrdiff_t i = 0; lengths && i < strings.dims[0]; i++) {
        PyObject *item;
        memcpy(&item, strings.data + i * strings.strides[0], sizeof item);
        bool is_plain = item && PyBytes_CheckExact(item);
        Py_ssize_t length = is_plain ? Py_SIZE(item) : PyBytes_Size(item ? item : Py_None);
        ((int64_t *)out)[i] = length;
        if (length < 0) Py_CLEAR(lengths);
    }
    return lengths;
}

PyMethodDef string_functions[] = {
    FAST_FUNCTION(hash_strings), FAST_FUNCTION(measure_strings), {NULL, NULL, 0, NULL}};
