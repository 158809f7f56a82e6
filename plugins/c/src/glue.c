#include "glue.h"

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

static PyObject *rejected_class;

bool glue_init(void) {
    PyObject *plugin = PyImport_ImportModule("tfcompat.plugin");
    if (!plugin) return false;
    rejected_class = PyObject_GetAttrString(plugin, "Rejected");
    Py_DECREF(plugin);
    return rejected_class && numpy_init();
}

bool expect_arguments(Py_ssize_t count, Py_ssize_t expected) {
    if (count != expected)
        PyErr_Format(PyExc_TypeError, "expected %zd arguments, got %zd", expected, count);
    return count == expected;
}

bool get_size(PyObject *tuple, Py_ssize_t index, size_t *size) {
    PyObject *item = PyTuple_GetItem(tuple, index);
    if (!item) return false;
    Py_ssize_t value = PyNumber_AsSsize_t(item, NULL);
    *size = value < 0 ? 0 : (size_t)value;
    return value != -1 || !PyErr_Occurred();
}

PyObject *reject(const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *args = Py_VaBuildValue(format, values);
    va_end(values);
    if (args) PyErr_SetObject(rejected_class, args);
    Py_XDECREF(args);
    return NULL;
}

/* Page faults are most of the cost of filling fresh memory. NumPy asks the same for its arrays. */
static void prefer_huge_pages(uint8_t *data, size_t size) {
#ifdef MADV_HUGEPAGE
    if (size < 4 << 20) return;
    size_t page = (size_t)sysconf(_SC_PAGESIZE), skip = (0 - (uintptr_t)data) % page;
    madvise(data + skip, size - skip, MADV_HUGEPAGE);
#else
    (void)data, (void)size;
#endif
}

PyObject *new_bytes(size_t size, uint8_t **data) {
    if (size > PY_SSIZE_T_MAX) return PyErr_NoMemory();
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    if (!bytes) return NULL;
    *data = (uint8_t *)PyBytes_AsString(bytes);
    prefer_huge_pages(*data, size);
    return bytes;
}

bool borrow_bytes(PyObject *bytes, Reader *data) {
    char *start;
    Py_ssize_t size;
    if (PyBytes_AsStringAndSize(bytes, &start, &size) < 0) return false;
    *data = (Reader){(uint8_t *)start, (uint8_t *)start + size};
    return true;
}

bool borrow_strings(PyObject *list, Strings *strings) {
    *strings = (Strings){.owner = PySequence_Tuple(list)};
    if (!strings->owner) return false;
    strings->count = (size_t)PyTuple_Size(strings->owner);
    strings->items = PyMem_New(Reader, strings->count);
    bool ok = strings->items || PyErr_NoMemory();
    for (size_t i = 0; ok && i < strings->count; i++) {
        Reader *item = &strings->items[i];
        ok = borrow_bytes(PyTuple_GetItem(strings->owner, (Py_ssize_t)i), item);
        /* One string may be listed many times. The bound leaves room to add a frame to each. */
        if (ok && (strings->bytes += remaining(*item)) > PY_SSIZE_T_MAX / 2) ok = PyErr_NoMemory();
    }
    if (!ok) release_strings(strings);
    return ok;
}

/* Adds the strings of one (data, bounds). */
static bool add_spans(PyObject *pair, Strings *strings) {
    PyObject *array = PyTuple_GetItem(pair, 1);
    Reader data;
    Strided bounds;
    if (!array || !borrow_bytes(PyTuple_GetItem(pair, 0), &data) || !describe_array(array, &bounds))
        return false;
    if (bounds.rank != 2 || bounds.dims[1] != 2 || bounds.size != sizeof(int64_t))
        return PyErr_Format(PyExc_TypeError, "expected bounds of int64, in two columns");
    size_t count = strings->count + (size_t)bounds.dims[0];
    if (count > strings->room) {
        size_t room = max_size(count, 2 * strings->room);
        Reader *items =
            room < SIZE_MAX / 64 ? PyMem_Realloc(strings->items, room * sizeof *items) : NULL;
        if (!items) return PyErr_NoMemory();
        strings->items = items, strings->room = room;
    }
    for (ptrdiff_t i = 0; i < bounds.dims[0]; i++) {
        const uint8_t *row = bounds.data + i * bounds.strides[0];
        uint64_t start = load64(row), stop = load64(row + bounds.strides[1]);
        if (start > stop || stop > remaining(data))
            return PyErr_Format(PyExc_ValueError, "row %zd of the bounds is outside the data", i);
        strings->items[strings->count++] = (Reader){data.pos + start, data.pos + stop};
        strings->bytes += (size_t)(stop - start);
    }
    return true;
}

bool borrow_spans(PyObject *spans, Strings *strings) {
    *strings = (Strings){.owner = PySequence_Tuple(spans)};
    if (!strings->owner) return false;
    for (Py_ssize_t i = 0; i < PyTuple_Size(strings->owner); i++)
        if (!add_spans(PyTuple_GetItem(strings->owner, i), strings))
            return release_strings(strings), false;
    return true;
}

void release_strings(Strings *strings) {
    PyMem_Free(strings->items);
    Py_DECREF(strings->owner);
}
