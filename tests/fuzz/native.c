/* A libFuzzer target for the C parsers alone. With no Python and nothing to compare with, it finds
   only faults of memory and arithmetic, but it tries far more inputs. It reads each input as every
   kind of message, into memory of exactly the size that the glue would allocate. */
#include <stdlib.h>

#include "example.h"
#include "kernels.h"
#include "tensor.h"

/* The dtype 0 matches a proto that names none. */
static const Element elements[] = {
    {0, 5, 4}, {0, 6, 8},  {0, 7, 1},  {0, 7, 2},   {0, 7, 4},  {0, 8, 8},
    {0, 9, 8}, {0, 10, 8}, {0, 11, 1}, {0, 12, 16}, {0, 13, 2}, {0, 18, 1},
};

static void expect_inside(Reader part, Reader whole) {
    if (part.pos < whole.pos || part.pos > part.end || part.end > whole.end) abort();
}

static void read_tensor(Reader in, Element element) {
    Tensor tensor;
    if (tensor_scan_work(in, element) > remaining(in)) abort();
    if (tensor_scan(in, element, &(TensorLimits){1 << 12, 32, 100}, &tensor) != TENSOR_OK) return;
    expect_inside(tensor.content, in);
    if (element.field == STRING_VAL) {
        for (size_t i = 0; i < tensor.given; i++) expect_inside(tensor_next_string(&tensor), in);
    } else if (!remaining(tensor.content)) {
        uint8_t *out = malloc(tensor.count * element.size);
        tensor_decode(&tensor, out);
        free(out);
    } else if (remaining(tensor.content) != tensor.count * element.size) {
        abort();
    }
}

static Column column_for(const char *key, Kind kind) {
    const uint8_t *start = (const uint8_t *)key;
    return (Column){.key = {start, start + strlen(key)}, .kind = kind};
}

static void read_examples(Reader in, Section section) {
    Column columns[] = {column_for("s", BYTES_LIST), column_for("floats", FLOAT_LIST),
                        column_for("a key of some length", INT64_LIST), column_for("", INT64_LIST)};
    ExampleStatus status = example_scan(&in, 1, section, columns, COUNT_OF(columns), &(Fault){0});
    for (Column *column = columns; column < columns + COUNT_OF(columns); column++) {
        if (status == EXAMPLE_OK && column->kind == BYTES_LIST) {
            const Reader *strings = column->runs.items;
            for (size_t i = 0; i < column->values; i++) expect_inside(strings[i], in);
        } else if (status == EXAMPLE_OK) {
            void *out = malloc(column->values * (column->kind == FLOAT_LIST ? 4 : 8));
            column_decode(column, out);
            free(out);
        }
        column_free(column);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const Kernels *tables[8];
    static size_t count;
    if (!count)
        while ((tables[count] = available_kernels(count))) count++;
    use_kernels(tables[size % count]);
    Reader in = {data, data + size};
    for (size_t i = 0; i < COUNT_OF(elements); i++) read_tensor(in, elements[i]);
    read_examples(in, FEATURES);
    read_examples(in, FEATURE_LISTS);
    return 0;
}
