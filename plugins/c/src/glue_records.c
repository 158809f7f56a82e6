/* crc32c, and the kernels that read and write TFRecords. */
#include "glue.h"

#include <stdlib.h>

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

/* Finds the sound records at the start of `in`, and moves past them. The caller frees `*found`,
   which is NULL if memory ran out. */
static size_t take_all(Reader *in, size_t most_bytes, Reader **found) {
    PyThreadState *saved = release_gil_for(remaining(*in));
    size_t count = 0, room = 0;
    *found = NULL;
    while (count == room) {
        room = 4 * room + 1024;
        Reader *grown = room < SIZE_MAX / 64 ? realloc(*found, room * sizeof *grown) : NULL;
        if (!grown) free(*found);
        if (!(*found = grown)) break;
        count += records_take(in, most_bytes, grown + count, room - count);
    }
    restore_gil(saved);
    return count;
}

static PyObject *as_list(const Reader *records, size_t count, const uint8_t *Py_UNUSED(start)) {
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *record = bytes_from(records[i]);
        if (!record || PyList_SetItem(list, (Py_ssize_t)i, record) < 0) Py_CLEAR(list);
    }
    return list;
}

static PyObject *as_bounds(const Reader *records, size_t count, const uint8_t *start) {
    uint8_t *data;
    PyObject *array = new_array(int64_dtype, 2, (ptrdiff_t[]){(ptrdiff_t)count, 2}, &data);
    if (!array) return NULL;
    int64_t *out = (int64_t *)data;
    for (size_t i = 0; i < count; i++)
        *out++ = records[i].pos - start, *out++ = records[i].end - start;
    return array;
}

static PyObject *split(PyObject *const *args, Py_ssize_t count,
                       PyObject *(*describe)(const Reader *, size_t, const uint8_t *)) {
    size_t most_bytes;
    Py_buffer buffer;
    if (!expect_arguments(count, 2) || !get_size(args[1], 3, &most_bytes) ||
        PyObject_GetBuffer(args[0], &buffer, PyBUF_SIMPLE) < 0)
        return NULL;
    Reader in = reader_of(&buffer), *found;
    size_t sound = take_all(&in, most_bytes, &found);
    PyObject *records = found ? describe(found, sound, buffer.buf) : PyErr_NoMemory();
    Py_ssize_t used = buffer.len - (Py_ssize_t)remaining(in);
    free(found);
    PyBuffer_Release(&buffer);
    return records ? Py_BuildValue("(Nn)", records, used) : NULL;
}

static PyObject *py_split_records(PyObject *Py_UNUSED(module), PyObject *const *args,
                                  Py_ssize_t count) {
    return split(args, count, as_list);
}

static PyObject *py_find_records(PyObject *Py_UNUSED(module), PyObject *const *args,
                                 Py_ssize_t count) {
    return split(args, count, as_bounds);
}

static PyObject *py_cut_spans(PyObject *Py_UNUSED(module), PyObject *spans) {
    Strings strings;
    if (!borrow_spans(spans, &strings)) return NULL;
    PyObject *array = strings_array(strings.items, strings.count);
    release_strings(&strings);
    return array;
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
        records_write(out, records.items, records.count);
        restore_gil(saved);
    }
    release_strings(&records);
    return framed;
}

/* `state` is (pending, otherwise, room), the last a capsule around a Py_ssize_t. */
static PyObject *py_write(PyObject *state, PyObject *const *args, Py_ssize_t count,
                          PyObject *names) {
    if (names && PyTuple_Size(names) == 1 && count == 0)
        count = PyUnicode_CompareWithASCIIString(PyTuple_GetItem(names, 0), "record") == 0;
    else if (names && PyTuple_Size(names))
        count = 0;
    if (count != 1) return PyErr_Format(PyExc_TypeError, "write() takes one argument, `record`");
    PyObject *record = args[0], *pending = PyTuple_GetItem(state, 0);
    Py_ssize_t *room = PyCapsule_GetPointer(PyTuple_GetItem(state, 2), NULL);
    if (PyBytes_CheckExact(record) && Py_SIZE(pending) &&
        Py_SIZE(record) + RECORD_FRAME_BYTES <= *room) {
        *room -= Py_SIZE(record) + RECORD_FRAME_BYTES;
        return PyList_Append(pending, record) < 0 ? NULL : Py_NewRef(Py_None);
    }
    PyObject *answer = PyObject_CallFunction(PyTuple_GetItem(state, 1), "On", record, *room);
    Py_ssize_t left = answer ? PyLong_AsSsize_t(answer) : -1;
    Py_XDECREF(answer);
    if (left == -1 && PyErr_Occurred()) return NULL;
    *room = left;
    return Py_NewRef(Py_None);
}

static void free_room(PyObject *capsule) { PyMem_Free(PyCapsule_GetPointer(capsule, NULL)); }

static PyObject *py_record_appender(PyObject *Py_UNUSED(module), PyObject *args) {
    static PyMethodDef write = {"write", (PyCFunction)(void (*)(void))py_write,
                                METH_FASTCALL | METH_KEYWORDS,
                                "write($self, record)\n--\n\nAdd one record."};
    PyObject *pending, *otherwise;
    if (!PyArg_ParseTuple(args, "O!O", &PyList_Type, &pending, &otherwise)) return NULL;
    Py_ssize_t *room = PyMem_Calloc(1, sizeof *room);
    PyObject *capsule = room ? PyCapsule_New(room, NULL, free_room) : PyErr_NoMemory();
    if (!capsule) PyMem_Free(room);
    PyObject *state = Py_BuildValue("(OON)", pending, otherwise, capsule);
    PyObject *function = state ? PyCFunction_NewEx(&write, state, NULL) : NULL;
    Py_XDECREF(state);
    return function;
}

PyMethodDef record_functions[] = {
    FAST_FUNCTION(crc32c),
    FAST_FUNCTION(split_records),
    FAST_FUNCTION(find_records),
    {"cut_spans", py_cut_spans, METH_O, NULL},
    {"record_appender", py_record_appender, METH_VARARGS, NULL},
    {"read_records", py_read_records, METH_VARARGS, NULL},
    {"frame_records", py_frame_records, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};
