/* The little that we use of NumPy's C interface, declared here so that building needs no NumPy.

   The buffer protocol would not do: it refuses ml_dtypes arrays, and cannot make an array. These
   table slots and leading members are the same in ABI versions 1 and 2; others are refused. */
#include "glue.h"

typedef struct {
    PyObject_HEAD
    uint8_t *data;
    int rank;
    ptrdiff_t *dims, *strides;
    PyObject *base, *dtype;
} ArrayHead;

typedef struct {
    PyObject_HEAD
    PyTypeObject *scalar_type;
    char kind, code, byte_order, old_flags;
    int number;
} DtypeHead;

/* What follows it differs between the ABI versions. */
typedef struct {
    DtypeHead head;
    int size;
} Dtype1;

typedef struct {
    DtypeHead head;
    uint64_t flags;
    ptrdiff_t size;
} Dtype2;

enum { ABI_VERSION = 0, ARRAY_TYPE = 2, DTYPE_TYPE = 3, NEW_FROM_DESCR = 94, SET_BASE = 282 };
enum { WRITEABLE = 0x400 };

typedef unsigned AbiVersion(void);
typedef PyObject *NewFromDescr(PyTypeObject *type, PyObject *stolen_dtype, int rank,
                               const ptrdiff_t *dims, const ptrdiff_t *strides, void *data,
                               int flags, PyObject *parent);
typedef int SetBase(PyObject *array, PyObject *stolen_base);

static void **api;
static unsigned version;
static PyObject *hasobject_name;
PyObject *uint8_dtype, *uint32_dtype, *uint64_dtype, *int64_dtype, *float32_dtype, *float64_dtype,
    *object_dtype;

static PyObject *import_api(void) {
    PyObject *module = PyImport_ImportModule("numpy._core._multiarray_umath");
    PyObject *capsule = module ? PyObject_GetAttrString(module, "_ARRAY_API") : NULL;
    Py_XDECREF(module);
    if (capsule) return capsule;
    PyErr_Clear();
    module = PyImport_ImportModule("numpy.core._multiarray_umath"); /* Its name in NumPy 1. */
    capsule = module ? PyObject_GetAttrString(module, "_ARRAY_API") : NULL;
    Py_XDECREF(module);
    return capsule;
}

static PyObject *dtype_named(const char *name) {
    return PyObject_CallFunction(api[DTYPE_TYPE], "s", name);
}

bool numpy_init(void) {
    PyObject *capsule = import_api();
    api = capsule ? PyCapsule_GetPointer(capsule, NULL) : NULL;
    Py_XDECREF(capsule);
    if (!api) return false;
    version = ((AbiVersion *)api[ABI_VERSION])() >> 24;
    if (version != 1 && version != 2) {
        PyErr_Format(PyExc_ImportError,
                     "tfcompat's C extension knows NumPy's ABI versions 1 and 2, not %u. "
                     "Upgrade tfcompat, or install numpy<3.", version);
        return false;
    }
    return (hasobject_name = PyUnicode_InternFromString("hasobject")) &&
           (uint8_dtype = dtype_named("uint8")) && (int64_dtype = dtype_named("int64")) &&
           (float32_dtype = dtype_named("float32")) && (float64_dtype = dtype_named("float64")) &&
           (uint32_dtype = dtype_named("uint32")) && (uint64_dtype = dtype_named("uint64")) &&
           (object_dtype = dtype_named("object"));
}

static bool expect_type(PyObject *object, PyTypeObject *type) {
    if (PyObject_TypeCheck(object, type)) return true;
    PyErr_Format(PyExc_TypeError, "expected %R, got %R", type, Py_TYPE(object));
    return false;
}

Py_ssize_t item_size(PyObject *dtype) {
    if (!expect_type(dtype, api[DTYPE_TYPE])) return -1;
    return version == 1 ? ((Dtype1 *)dtype)->size : ((Dtype2 *)dtype)->size;
}

bool is_object_dtype(PyObject *dtype) { return ((DtypeHead *)dtype)->kind == 'O'; }

bool is_plain_dtype(PyObject *dtype) {
    char kind = ((DtypeHead *)dtype)->kind; /* Zero for dtypes that other libraries define. */
    if (kind && strchr("biufc", kind)) return true;
    PyObject *has_object = PyObject_GetAttr(dtype, hasobject_name);
    if (!has_object) PyErr_Clear();
    Py_XDECREF(has_object);
    return has_object == Py_False;
}

PyObject *describe_array(PyObject *array, Strided *strided) {
    if (!expect_type(array, api[ARRAY_TYPE])) return NULL;
    const ArrayHead *head = (ArrayHead *)array;
    Py_ssize_t size = item_size(head->dtype);
    if (size < 0) return NULL;
    if (head->rank > MAX_RANK)
        return PyErr_Format(PyExc_ValueError, "rank %d is over %d", head->rank, MAX_RANK);
    strided->data = head->data;
    strided->size = (size_t)size;
    strided->rank = head->rank;
    for (int i = 0; i < head->rank; i++) {
        strided->dims[i] = head->dims[i];
        strided->strides[i] = head->strides[i];
    }
    return head->dtype;
}

static PyObject *make_array(PyObject *dtype, int rank, const ptrdiff_t *dims, const uint8_t *data,
                            int flags) {
    NewFromDescr *make = (NewFromDescr *)api[NEW_FROM_DESCR];
    return make(api[ARRAY_TYPE], Py_NewRef(dtype), rank, dims, NULL, (void *)data, flags, NULL);
}

PyObject *new_array(PyObject *dtype, int rank, const ptrdiff_t *dims, uint8_t **data) {
    PyObject *array = make_array(dtype, rank, dims, NULL, 0);
    if (array) *data = ((ArrayHead *)array)->data;
    return array;
}

PyObject *strings_array(const Reader *strings, size_t count) {
    uint8_t *data;
    PyObject *array = new_array(object_dtype, 1, &(ptrdiff_t){(ptrdiff_t)count}, &data);
    for (size_t i = 0; array && i < count; i++)
        if (!(((PyObject **)data)[i] = bytes_from(strings[i]))) Py_CLEAR(array);
    return array;
}

PyObject *new_view(PyObject *dtype, int rank, const ptrdiff_t *dims, const uint8_t *data,
                   PyObject *owner, bool writable) {
    PyObject *array = make_array(dtype, rank, dims, data, writable ? WRITEABLE : 0);
    if (array && ((SetBase *)api[SET_BASE])(array, Py_NewRef(owner)) < 0) Py_CLEAR(array);
    return array;
}
