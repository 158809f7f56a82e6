/* crc32c, split_records, read_records and frame_records. */
#include "glue.h"

#include "crc32c.h"
#include "record.h"
#include "record_file.h"

static Reader reader_of(const Py_buffer *buffer) {
    const uint8_t *start = buffer->buf;
    return (Reader){start, start + buffer->len};
}

static PyObject *py_crc32c(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    if (!expect_arguments(count, 2)) return NULL;
    uint32_t crc = (uint32_t)PyLong_AsUnsignedLongMask(args[1]);
    Py_buffer data;
    if (PyErr_Occurred() || PyObject_GetBuffer(args[0], &data, PyBUF_SIMPLE) < 0) return NULL;
    PyThreadState *saved = release_gil_for((size_t)data.len);
    crc = crc32c(crc, data.buf, (size_t)data.len);
    restore_gil(saved);
    PyBuffer_Release(&data);
    return PyLong_FromUnsignedLong(crc);
}

static PyObject *py_split_records(PyObject *Py_UNUSED(module), PyObject *const *args,
                                  Py_ssize_t count) {
    size_t most_bytes;
    Py_buffer buffer;
    if (!expect_arguments(count, 2) || !get_size(args[1], 3, &most_bytes) ||
        PyObject_GetBuffer(args[0], &buffer, PyBUF_SIMPLE) < 0)
        return NULL;
    Reader in = reader_of(&buffer), data;
    PyThreadState *saved = release_gil_for(remaining(in));
    Py_ssize_t sound = (Py_ssize_t)record_count_sound(in, most_bytes);
    restore_gil(saved);

    PyObject *records = PyList_New(sound);
    for (Py_ssize_t i = 0; records && i < sound; i++) {
        PyObject *record = record_next(&in, &data)
                               ? bytes_from(data)
                               : PyErr_Format(PyExc_BufferError, "the data changed meanwhile");
        if (!record || PyList_SetItem(records, i, record) < 0) Py_CLEAR(records);
    }
    Py_ssize_t used = buffer.len - (Py_ssize_t)remaining(in);
    PyBuffer_Release(&buffer);
    return records ? Py_BuildValue("(Nn)", records, used) : NULL;
}

static PyObject *py_read_records(PyObject *Py_UNUSED(module), PyObject *args) {
    int file;
    long long offset;
    Py_ssize_t wanted;
    PyObject *limits;
    size_t most_bytes;
    if (!PyArg_ParseTuple(args, "iLnO", &file, &offset, &wanted, &limits) ||
        !get_size(limits, 3, &most_bytes))
        return NULL;
    Slot slots[MOST_SLOTS];
    PyThreadState *saved = PyEval_SaveThread();
    size_t count = record_file_survey(file, (uint64_t)offset, (size_t)wanted, most_bytes, slots);
    PyEval_RestoreThread(saved);

    PyObject *records = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; records && i < count; i++) {
        PyObject *record = new_bytes(slots[i].length, &slots[i].data);
        if (!record || PyList_SetItem(records, (Py_ssize_t)i, record) < 0) Py_CLEAR(records);
    }
    if (!records) return NULL;
    saved = PyEval_SaveThread();
    size_t sound = record_file_fill(file, slots, count), used = 0;
    PyEval_RestoreThread(saved);
    for (size_t i = 0; i < sound; i++) used += RECORD_FRAME_BYTES + slots[i].length;
    PyObject *kept = PyList_GetSlice(records, 0, (Py_ssize_t)sound);
    Py_DECREF(records);
    return Py_BuildValue("(Nn)", kept, (Py_ssize_t)used);
}

static PyObject *py_frame_records(PyObject *Py_UNUSED(module), PyObject *list) {
    Strings records;
    if (!borrow_strings(list, &records)) return NULL;
    uint8_t *out;
    PyObject *framed = new_bytes(records.bytes + RECORD_FRAME_BYTES * records.count, &out);
    if (framed) {
        PyThreadState *saved = release_gil_for(records.bytes);
        for (size_t i = 0; i < records.count; i++) out = record_write(out, records.items[i]);
        restore_gil(saved);
    }
    release_strings(&records);
    return framed;
}

PyMethodDef record_functions[] = {
    FAST_FUNCTION(crc32c),
    FAST_FUNCTION(split_records),
    {"read_records", py_read_records, METH_VARARGS, NULL},
    {"frame_records", py_frame_records, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};
