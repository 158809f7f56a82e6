/* Checks each table of kernels against plain loops and worked examples. It needs no Python, so it
   can be built for another CPU and run in an emulator. Its arguments name the tables to expect. */
#include <stdio.h>
#include <stdlib.h>

#include "crc32c.h"
#include "example.h"
#include "kernels.h"
#include "record.h"
#include "tensor.h"
#include "threads.h"
#include "transpose.h"

#define CHECK(condition) ((condition) ? (void)checks++ : fail(#condition, __LINE__))
#define TEXT(literal) \
    ((Reader){(const uint8_t *)(literal), (const uint8_t *)(literal) + sizeof(literal) - 1})

enum { ROOM = 3 << 20 };
static uint8_t noise[ROOM], got[ROOM + 1], wanted[ROOM];
static size_t checks;

static void fail(const char *condition, int line) {
    fprintf(stderr, "check.c:%d: with the %s kernels: %s\n", line, kernels()->name, condition);
    exit(1);
}

static uint64_t draw(void) { /* Marsaglia's xorshift. */
    static uint64_t state = 1;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

static void check_crc32c(void) {
    CHECK(crc32c(0, (const uint8_t *)"123456789", 9) == 0xe3069283);
    uint32_t plain = 0xffffffff;
    const uint8_t *data = noise + 1;
    for (size_t size = 0; size < 26000; size++) {
        if (size < 1600 || size % 4096 < 10 || size % 97 == 0) {
            size_t cut = size / 3;
            CHECK(crc32c(0, data, size) == ~plain);
            CHECK(crc32c(crc32c(0, data, cut), data + cut, size - cut) == ~plain);
        }
        plain ^= data[size];
        for (int bit = 0; bit < 8; bit++) plain = plain >> 1 ^ (plain & 1 ? 0x82f63b78 : 0);
    }
    Reader strings[203];
    uint32_t sums[COUNT_OF(strings)];
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        strings[i] = (Reader){noise + i, noise + i + i / 2 + i * 7 % 19};
    crc32c_each(strings, COUNT_OF(strings), sums);
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        CHECK(sums[i] == crc32c(0, strings[i].pos, remaining(strings[i])));
}

static void check_varints(void) {
    uint64_t values[300], decoded[300];
    size_t found;
    for (int bits = 7; bits <= 70; bits += 7) {
        for (size_t count = 0; count < COUNT_OF(values); count++) {
            uint8_t *end = got;
            for (size_t i = 0; i < count; i++) {
                values[i] = draw() >> (63 - draw() % min_size(bits, 64));
                end = write_varint(end, values[i]);
            }
            Reader in = {got, end};
            CHECK(kernels()->count_varints(in, &found) && found == count);
            CHECK(kernels()->decode_varints(&in, decoded, count) == count && in.pos == end);
            CHECK(memcmp(decoded, values, count * sizeof *values) == 0);
        }
    }
    for (size_t offset = 0; offset < 200; offset++) {
        for (size_t length = 10; length <= 11; length++) {
            memset(got, 0, 220);
            memset(got + offset, 0x80, length - 1);
            CHECK(kernels()->count_varints((Reader){got, got + 220}, &found) == (length == 10));
        }
    }
}

/* Permutes the axes of an array of noise, whose innermost axis has the stride `step` elements. */
static void check_pack(size_t size, const ptrdiff_t dims[3], const int order[3], ptrdiff_t step) {
    ptrdiff_t unit = step * (ptrdiff_t)size;
    ptrdiff_t strides[3] = {dims[1] * dims[2] * unit, dims[2] * unit, unit};
    Strided array = {step > 0 ? noise + 1 : noise + ROOM - size, size, 3, {0}, {0}};
    for (int i = 0; i < 3; i++) {
        array.dims[i] = dims[order[i]];
        array.strides[i] = strides[order[i]];
    }
    uint8_t *end = wanted;
    const ptrdiff_t *by = array.strides;
    for (ptrdiff_t i = 0; i < array.dims[0]; i++)
        for (ptrdiff_t j = 0; j < array.dims[1]; j++)
            for (ptrdiff_t k = 0; k < array.dims[2]; k++, end += size)
                memcpy(end, array.data + i * by[0] + j * by[1] + k * by[2], size);
    size_t bytes = (size_t)(end - wanted);
    memset(got, 0xa5, bytes + 1);
    pack(&array, got);
    CHECK(memcmp(got, wanted, bytes) == 0 && got[bytes] == 0xa5);
}

static void check_transposes(void) {
    static const ptrdiff_t edges[] = {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 65, 129};
    static const int orders[][3] = {{0, 2, 1}, {2, 0, 1}, {1, 2, 0}, {2, 1, 0}, {1, 0, 2}};
    for (size_t size = 1; size <= 16; size *= 2) {
        for (size_t i = 0; i < COUNT_OF(edges); i++) {
            for (size_t j = 0; j < COUNT_OF(edges); j++) {
                const ptrdiff_t dims[] = {3, edges[i], edges[j]};
                check_pack(size, dims, orders[0], 1);
                check_pack(size, dims, orders[draw() % 5], (ptrdiff_t[]){1, 1, -1, 2}[draw() % 4]);
            }
        }
        for (ptrdiff_t channels = 2; channels <= 16; channels++) {
            check_pack(size, (ptrdiff_t[]){2, 1055, channels}, orders[0], 1);
            check_pack(size, (ptrdiff_t[]){2, channels, 1055}, orders[0], 1);
        }
        for (size_t i = 1; i < 11; i++) /* Batches of small matrices. */
            for (size_t j = 1; j < 11; j++)
                check_pack(size, (ptrdiff_t[]){37, edges[i], edges[j]}, orders[0], 1);
        for (ptrdiff_t step = -1; step <= 4; step++) { /* Runs, and rows gathered for blocks. */
            check_pack(size, (ptrdiff_t[]){2, 33, 131}, (int[]){0, 1, 2}, step);
            check_pack(size, (ptrdiff_t[]){2, 33, 131}, orders[0], step);
        }
    }
    check_pack(2, (ptrdiff_t[]){1, 301, 1024}, orders[0], 1); /* Staged. */
    check_pack(4, (ptrdiff_t[]){1, 701, 1003}, orders[0], 1); /* On two threads. */
}

static void check_parsers(void) {
    Tensor tensor; /* int32, of shape [3], with the values -1 and 300. */
    Reader proto = TEXT("\x08\x03\x12\x04\x12\x02\x08\x03"
                        "\x3a\x0c\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\xac\x02");
    int32_t numbers[3];
    CHECK(tensor_scan(proto, (Element){3, 7, 4}, &(TensorLimits){4, 1, 2}, &tensor) == TENSOR_OK);
    tensor_decode(&tensor, (uint8_t *)numbers);
    CHECK(numbers[0] == -1 && numbers[1] == 300 && numbers[2] == 300);

    Reader example = TEXT("\x0a\x0e\x0a\x0c\x0a\x01k\x12\x07\x1a\x05\x0a\x03\x07\xac\x02");
    Column column = {.key = TEXT("k"), .kind = INT64_LIST};
    int64_t values[2];
    CHECK(example_scan(&example, 1, FEATURES, &column, 1, &(Fault){0}) == EXAMPLE_OK);
    CHECK(column.values == 2 && column_decode(&column, values));
    CHECK(values[0] == 7 && values[1] == 300);
    column_free(&column);

    Reader empty = TEXT("\0\0\0\0\0\0\0\0\x29\x03\x98\x07\xd8\xea\x82\xa2");
    uint8_t *end = records_write(got, (Reader[]){TEXT(""), example}, 2);
    Reader found[3];
    CHECK(memcmp(got, empty.pos, 16) == 0 && records_take(&(Reader){got, end}, 99, found, 3) == 2);
    end[-5] ^= 1;
    CHECK(records_take(&(Reader){got, end}, 99, found, 3) == 1);
}

int main(int count, char **names) {
    for (size_t i = 0; i < ROOM; i++) noise[i] = (uint8_t)(draw() >> 32);
    crc32c_init();
    set_threads(2);
    CHECK(cpu_has_crc32c() && !available_kernels((size_t)count - 1));
    for (int i = 1; i < count; i++) {
        const Kernels *table = available_kernels((size_t)i - 1);
        CHECK(table && strcmp(table->name, names[i]) == 0);
        use_kernels(table); /* Every table but the portable one takes the hardware's CRC. */
        checks = 0;
        check_crc32c();
        check_varints();
        check_transposes();
        check_parsers();
        printf("%s: %zu checks passed\n", table->name, checks);
    }
    return 0;
}
