/* tfcompat_c._native: the settings, and the functions of each format. */
#include "glue.h"

#include "crc32c.h"
#include "kernels.h"
#include "threads.h"

static PyObject *py_get_threads(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arg)) {
    return PyLong_FromSize_t(get_threads());
}

static PyObject *py_set_threads(PyObject *Py_UNUSED(module), PyObject *arg) {
    Py_ssize_t count = PyNumber_AsSsize_t(arg, NULL);
    if (count == -1 && PyErr_Occurred()) return NULL;
    if (count < 0) return PyErr_Format(PyExc_ValueError, "expected 0 or more threads, got %R", arg);
    set_threads((size_t)count);
    return Py_NewRef(Py_None);
}

static size_t count_levels(void) {
    size_t count = 0;
    while (available_kernels(count)) count++;
    return count;
}

static PyObject *py_simd_levels(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arg)) {
    size_t count = count_levels();
    PyObject *names = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; names && i < count; i++) {
        PyObject *name = PyUnicode_FromString(available_kernels(i)->name);
        if (!name || PyTuple_SetItem(names, (Py_ssize_t)i, name) < 0) Py_CLEAR(names);
    }
    return names;
}

static PyObject *py_get_simd(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arg)) {
    return PyUnicode_FromString(kernels()->name);
}

static PyObject *py_set_simd(PyObject *Py_UNUSED(module), PyObject *level) {
    const Kernels *table;
    for (size_t i = 0; PyUnicode_Check(level) && (table = available_kernels(i)); i++) {
        if (PyUnicode_CompareWithASCIIString(level, table->name) != 0) continue;
        use_kernels(table);
        return Py_NewRef(Py_None);
    }
    return PyErr_Format(PyExc_ValueError, "expected one of simd_levels(), got %R", level);
}

static PyMethodDef setting_functions[] = {
    {"get_threads", py_get_threads, METH_NOARGS, NULL},
    {"set_threads", py_set_threads, METH_O, NULL},
    {"simd_levels", py_simd_levels, METH_NOARGS, NULL},
    {"get_simd", py_get_simd, METH_NOARGS, NULL},
    {"set_simd", py_set_simd, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};

static PyMethodDef *const formats[] = {tensor_functions, layout_functions, record_functions,
                                       example_functions, list_functions, random_functions,
                                       string_functions, pixel_functions};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "tfcompat_c._native",
    .m_size = -1,
    .m_methods = setting_functions,
};

PyMODINIT_FUNC PyInit__native(void) {
    if (!glue_init()) return NULL;
    crc32c_init();
    use_kernels(available_kernels(count_levels() - 1));
    PyObject *module = PyModule_Create(&definition);
    for (size_t i = 0; module && i < COUNT_OF(formats); i++)
        if (PyModule_AddFunctions(module, formats[i]) < 0) Py_CLEAR(module);
    return module;
}
