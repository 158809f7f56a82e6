/* What the Python-facing files share. Each format has a glue_NAME.c with a table of functions,
   which module.c adds to the module. No other file includes Python.h. */
#ifndef TFCOMPAT_GLUE_H
#define TFCOMPAT_GLUE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

/* These macros inline Python 3.11's counting, which moves the count of an object that later Pythons
   hold immortal, such as a NumPy dtype or False. The functions are the running Python's own. */
#undef Py_NewRef
#undef Py_DECREF
#undef Py_XDECREF
#define Py_DECREF Py_DecRef
#define Py_XDECREF Py_DecRef

#include "transpose.h"
#include "wire.h"

extern PyMethodDef tensor_functions[], layout_functions[], record_functions[], example_functions[],
    list_functions[], random_functions[], string_functions[], pixel_functions[];

/* A table entry for a function that takes (module, args, count). */
#define FAST_FUNCTION(name) {#name, (PyCFunction)(void (*)(void))py_##name, METH_FASTCALL, NULL}

/* Imports what the helpers need. Like them, it sets an exception when it fails. */
bool glue_init(void);

bool expect_arguments(Py_ssize_t count, Py_ssize_t expected);

/* Reads the integer at `index` of a tuple, such as Limits, clamped to 0 .. PY_SSIZE_T_MAX. */
bool get_size(PyObject *tuple, Py_ssize_t index, size_t *size);

/* Raises tfcompat.plugin.Rejected, with the tuple that `format` builds. Returns NULL. */
PyObject *reject(const char *format, ...);

/* Handing the GIL over costs more than a small job does. */
static inline PyThreadState *release_gil_for(size_t bytes) {
    return bytes >= 128 * 1024 ? PyEval_SaveThread() : NULL;
}

static inline void restore_gil(PyThreadState *saved) {
    if (saved) PyEval_RestoreThread(saved);
}

/* Returns a bytes object for the caller to fill in, through `data`. */
PyObject *new_bytes(size_t size, uint8_t **data);

static inline PyObject *bytes_from(Reader data) {
    return PyBytes_FromStringAndSize((const char *)data.pos, data.end - data.pos);
}

/* Points `data` at the content of a bytes object. */
bool borrow_bytes(PyObject *bytes, Reader *data);

/* The contents of a list of bytes. They outlive any change to the list, so need no GIL. */
typedef struct {
    PyObject *owner;
    Reader *items;
    size_t count, room, bytes;
} Strings;

bool borrow_strings(PyObject *list, Strings *strings);
/* The same from tfcompat.plugin's Spans. */
bool borrow_spans(PyObject *spans, Strings *strings);
void release_strings(Strings *strings);

/* NumPy arrays, from glue_numpy.c. */

extern PyObject *uint8_dtype, *uint32_dtype, *uint64_dtype, *int64_dtype, *float32_dtype,
    *float64_dtype, *object_dtype;

bool numpy_init(void);

/* Returns the item size of a dtype, or -1. */
Py_ssize_t item_size(PyObject *dtype);

/* Whether `dtype`, which `item_size` accepted, is `object`. */
bool is_object_dtype(PyObject *dtype);

/* Whether its elements are just bytes, with no references or other pointers. */
bool is_plain_dtype(PyObject *dtype);

/* Describes an array, and returns its dtype (borrowed). */
PyObject *describe_array(PyObject *array, Strided *strided);

/* Returns a C-ordered array for the caller to fill in. Object elements start as NULL. */
PyObject *new_array(PyObject *dtype, int rank, const ptrdiff_t *dims, uint8_t **data);

/* Returns a vector of bytes objects. */
PyObject *strings_array(const Reader *strings, size_t count);

/* Returns a C-ordered array on memory that `owner` keeps alive. */
PyObject *new_view(PyObject *dtype, int rank, const ptrdiff_t *dims, const uint8_t *data,
                   PyObject *owner, bool writable);

#endif
