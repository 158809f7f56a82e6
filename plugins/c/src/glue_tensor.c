/* parse_tensor and serialize_tensor. */
#include "glue.h"
#include "tensor.h"

static bool suits_field(PyObject *dtype, uint32_t field) {
    return field == STRING_VAL ? is_object_dtype(dtype) : is_plain_dtype(dtype);
}

/* Reads an ElementType, and returns its NumPy dtype (borrowed). */
static PyObject *get_element(PyObject *tuple, Element *element) {
    size_t number, field;
    if (!get_size(tuple, 0, &number) || !get_size(tuple, 2, &field)) return NULL;
    PyObject *dtype = PyTuple_GetItem(tuple, 1);
    Py_ssize_t size = item_size(dtype);
    if (size < 0) return NULL;
    *element = (Element){(int32_t)number, (uint32_t)field, (size_t)size};
    if (!tensor_supports(*element) || !suits_field(dtype, element->field))
        return PyErr_Format(PyExc_ValueError, "no codec for %R", tuple);
    return dtype;
}

static bool get_limits(PyObject *tuple, TensorLimits *limits) {
    return get_size(tuple, 0, &limits->fill_bytes) && get_size(tuple, 1, &limits->rank) &&
           get_size(tuple, 2, &limits->depth);
}

static PyObject *dims_tuple(const Tensor *tensor) {
    Py_ssize_t rank = (Py_ssize_t)min_size(tensor->rank, MAX_DIMS_REPORTED);
    PyObject *dims = PyTuple_New(rank);
    for (Py_ssize_t i = 0; dims && i < rank; i++) {
        PyObject *dim = PyLong_FromLongLong(tensor->dims[i]);
        if (!dim || PyTuple_SetItem(dims, i, dim) < 0) Py_CLEAR(dims);
    }
    return dims;
}

/* The product can pass 64 bits. */
static PyObject *gained_bytes(const Tensor *tensor) {
    PyObject *repeats = PyLong_FromSize_t(tensor->count - tensor->given);
    PyObject *width = repeats ? PyLong_FromSize_t(tensor->fill_width) : NULL;
    PyObject *gained = width ? PyNumber_Multiply(repeats, width) : NULL;
    Py_XDECREF(repeats);
    Py_XDECREF(width);
    return gained;
}

static PyObject *reject_tensor(TensorStatus status, const Tensor *tensor) {
    Py_ssize_t content_size = (Py_ssize_t)remaining(tensor->content);
    switch (status) {
    case TENSOR_MALFORMED: return reject("(s)", "malformed");
    case TENSOR_TOO_DEEP: return reject("(s)", "depth_limit");
    case TENSOR_BAD_DTYPE: return reject("(si)", "dtype", (int)tensor->dtype);
    case TENSOR_BAD_SHAPE: return reject("(sN)", "shape", dims_tuple(tensor));
    case TENSOR_BAD_CONTENT_SIZE:
        return reject("(sNn)", "content_size", dims_tuple(tensor), content_size);
    case TENSOR_BAD_BOOL: return reject("(sn)", "bool", (Py_ssize_t)tensor->bad_bool);
    case TENSOR_OVER_FILL_LIMIT:
        return reject("(sNN)", "fill_limit", dims_tuple(tensor), gained_bytes(tensor));
    default: return PyErr_NoMemory();
    }
}

static bool decode_strings(Tensor *tensor, PyObject **out) {
    for (size_t i = 0; i < tensor->count; i++) {
        if (i < tensor->given)
            out[i] = bytes_from(tensor_next_string(tensor));
        else
            out[i] = i ? Py_NewRef(out[i - 1]) : PyBytes_FromString("");
        if (!out[i]) return false;
    }
    return true;
}

static PyObject *py_parse_tensor(PyObject *Py_UNUSED(module), PyObject *const *args,
                                 Py_ssize_t count) {
    Reader in;
    Element element;
    TensorLimits limits;
    PyObject *dtype;
    if (!expect_arguments(count, 3) || !borrow_bytes(args[0], &in) ||
        !(dtype = get_element(args[1], &element)) || !get_limits(args[2], &limits))
        return NULL;

    Tensor tensor;
    PyThreadState *saved = release_gil_for(tensor_scan_work(in, element));
    TensorStatus status = tensor_scan(in, element, &limits, &tensor);
    restore_gil(saved);
    if (status != TENSOR_OK) return reject_tensor(status, &tensor);

    int rank = (int)tensor.rank;
    ptrdiff_t dims[MAX_RANK];
    for (int i = 0; i < rank; i++) dims[i] = (ptrdiff_t)tensor.dims[i];
    if (remaining(tensor.content) && element.field != STRING_VAL)
        return new_view(dtype, rank, dims, tensor.content.pos, args[0], false);

    uint8_t *out;
    PyObject *array = new_array(dtype, rank, dims, &out);
    if (!array) return NULL;
    if (element.field == STRING_VAL) {
        if (!decode_strings(&tensor, (PyObject **)out)) Py_CLEAR(array);
    } else {
        saved = release_gil_for(tensor.count * element.size);
        tensor_decode(&tensor, out);
        restore_gil(saved);
    }
    return array;
}

/* No Python code runs between measuring the strings and writing them, so they cannot change. */
static PyObject *encode_strings(const uint8_t *header, size_t header_size,
                                PyObject *const *strings, size_t count) {
    size_t total = header_size;
    for (size_t i = 0; i < count; i++) {
        if (!strings[i] || !(PyBytes_CheckExact(strings[i]) || PyBytes_Check(strings[i])))
            return reject("(s)", "not_bytes");
        size_t size = (size_t)Py_SIZE(strings[i]);
        total += 1 + varint_size(size) + size;
        if (total > PY_SSIZE_T_MAX) return PyErr_NoMemory();
    }
    uint8_t *out;
    PyObject *bytes = new_bytes(total, &out);
    if (!bytes) return NULL;
    memcpy(out, header, header_size);
    out += header_size;
    for (size_t i = 0; i < count; i++) {
        size_t size = (size_t)Py_SIZE(strings[i]);
        out = write_field(out, STRING_VAL, LEN, size);
        memcpy(out, PyBytes_AsString(strings[i]), size);
        out += size;
    }
    return bytes;
}

static PyObject *serialize_strings(const Strided *array, int32_t dtype) {
    uint8_t header[MAX_HEADER_BYTES];
    size_t header_size = tensor_write_header(header, dtype, array->dims, array->rank, 0);
    size_t size = packed_size(array);
    PyObject **strings = PyMem_Malloc(size);
    if (!strings) return PyErr_NoMemory();
    pack(array, (uint8_t *)strings);
    PyObject *bytes = encode_strings(header, header_size, strings, size / sizeof *strings);
    PyMem_Free(strings);
    return bytes;
}

static PyObject *serialize_numbers(const Strided *array, int32_t dtype) {
    uint8_t header[MAX_HEADER_BYTES], *out;
    size_t size = packed_size(array);
    size_t header_size = tensor_write_header(header, dtype, array->dims, array->rank, size);
    PyObject *bytes = new_bytes(header_size + size, &out);
    if (!bytes) return NULL;
    memcpy(out, header, header_size);
    PyThreadState *saved = release_gil_for(size);
    pack(array, out + header_size);
    restore_gil(saved);
    return bytes;
}

static PyObject *py_serialize_tensor(PyObject *Py_UNUSED(module), PyObject *const *args,
                                     Py_ssize_t count) {
    Element element;
    Strided array;
    PyObject *expected, *dtype;
    if (!expect_arguments(count, 2) || !(expected = get_element(args[1], &element)) ||
        !(dtype = describe_array(args[0], &array)))
        return NULL;
    if (array.size != element.size || !suits_field(dtype, element.field))
        return PyErr_Format(PyExc_TypeError, "expected an array of %R, got %R", expected, dtype);
    return is_object_dtype(dtype) ? serialize_strings(&array, element.dtype)
                                  : serialize_numbers(&array, element.dtype);
}

PyMethodDef tensor_functions[] = {
    FAST_FUNCTION(parse_tensor),
    FAST_FUNCTION(serialize_tensor),
    {NULL, NULL, 0, NULL},
};
