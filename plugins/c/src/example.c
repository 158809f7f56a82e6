#include "example.h"

#include <stdlib.h>

#include "kernels.h"

enum { FIRST = 1 << 3 | LEN, SECOND = 2 << 3 | LEN }; /* Tags. */

static bool grow(Pile *pile, size_t size) {
    size_t room = max_size(4 * pile->room, 16);
    void *items = room <= SIZE_MAX / 4 / size ? realloc(pile->items, room * size) : NULL;
    if (items) *pile = (Pile){items, pile->count, room};
    return items != NULL;
}

SPECIALIZED bool push(Pile *pile, const void *item, size_t size) {
    if (pile->count == pile->room && !grow(pile, size)) return false;
    memcpy((uint8_t *)pile->items + pile->count++ * size, item, size);
    return true;
}

SPECIALIZED ExampleStatus push_count(Pile *pile, int64_t count) {
    return push(pile, &count, sizeof count) ? EXAMPLE_OK : EXAMPLE_NO_MEMORY;
}

/* Returns the next field's tag, or 0 if it is malformed or a group. */
SPECIALIZED uint32_t next_tag(Reader *in, Reader *payload) {
    if (remaining(*in) >= 2 && (in->pos[0] & 0x87) == LEN && in->pos[0] > 7 && in->pos[1] < 0x80) {
        uint32_t tag = in->pos[0], size = in->pos[1]; /* Nearly all fields are like this. */
        if (size > remaining(*in) - 2) return 0;
        payload->pos = in->pos + 2;
        payload->end = in->pos = payload->pos + size;
        return tag;
    }
    Field field;
    if (!read_field(in, &field) || field.type == START_GROUP || field.type == END_GROUP) return 0;
    *payload = field.payload;
    return field.number << 3 | field.type;
}

/* Finds a key's column: open addressing, in a table that is at most a quarter full. */
typedef struct {
    Column **slots;
    size_t mask;
} Index;

SPECIALIZED size_t hash(Reader key) {
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t sum = remaining(key);
    for (; remaining(key) >= 8; key.pos += 8) {
        sum = (sum ^ load64(key.pos)) * odd;
        sum ^= sum >> 32;
    }
    for (; key.pos < key.end; key.pos++) sum = (sum << 8 | sum >> 56) ^ *key.pos;
    return (size_t)((sum ^ sum >> 32) * odd >> 32);
}

/* The slot that holds `key`, or the empty one where it would go. */
SPECIALIZED Column **find(Index index, Reader key) {
    for (size_t at = hash(key);; at++) {
        Column **slot = &index.slots[at & index.mask];
        if (!*slot || (remaining((*slot)->key) == remaining(key) &&
                       memcmp((*slot)->key.pos, key.pos, remaining(key)) == 0))
            return slot;
    }
}

/* Reads a map, and notes the value of each wanted key. An entry is a key and a value, no more. */
SPECIALIZED bool read_map(Reader map, Index index) {
    while (map.pos < map.end) {
        Reader entry, one, other;
        if (next_tag(&map, &entry) != FIRST) return false;
        uint32_t tag = next_tag(&entry, &one);
        if ((tag != FIRST && tag != SECOND) || next_tag(&entry, &other) != FIRST + SECOND - tag ||
            entry.pos != entry.end)
            return false;
        Column *column = *find(index, tag == FIRST ? one : other);
        if (column) column->latest = tag == FIRST ? other : one;
    }
    return true;
}

SPECIALIZED bool read_outline(Reader record, Section section, Index index) {
    while (record.pos < record.end) {
        Reader map;
        uint32_t tag = next_tag(&record, &map);
        if (!tag || (tag == ((uint32_t)section << 3 | LEN) && !read_map(map, index))) return false;
    }
    return true;
}

/* Counts the values in one field of a list. */
SPECIALIZED bool count_run(Kind kind, uint32_t tag, Reader run, size_t *count) {
    *count = 1;
    if (tag != FIRST)
        return kind != BYTES_LIST && tag == (1 << 3 | (kind == FLOAT_LIST ? FIXED32 : VARINT));
    if (kind == BYTES_LIST) return true;
    if (kind == FLOAT_LIST) return *count = remaining(run) / 4, remaining(run) % 4 == 0;
    if (remaining(run) >= MAX_VARINT_BYTES) return kernels()->count_varints(run, count);
    uint8_t last = 0; /* None can be too long here. */
    for (*count = 0; run.pos < run.end; run.pos++) *count += (last = *run.pos) < 0x80;
    return last < 0x80;
}

SPECIALIZED ExampleStatus add_feature(Column *column, Reader feature, Fault *fault) {
    if (feature.pos == feature.end)
        return push_count(&column->counts, feature.pos ? NO_KIND : MISSING);
    Reader list, run;
    uint32_t tag = next_tag(&feature, &list);
    if ((tag & 7) != LEN || tag >> 3 > INT64_LIST) return EXAMPLE_MALFORMED;
    if (tag >> 3 != (uint32_t)column->kind) {
        fault->found = (Kind)(tag >> 3);
        return EXAMPLE_WRONG_KIND;
    }
    size_t total = 0;
    for (size_t count; list.pos < list.end; total += count) {
        if (!(tag = next_tag(&list, &run)) || !count_run(column->kind, tag, run, &count))
            return EXAMPLE_MALFORMED;
        if (!push(&column->runs, &run, sizeof run)) return EXAMPLE_NO_MEMORY;
    }
    column->values += total;
    return push_count(&column->counts, (int64_t)total);
}

static ExampleStatus add_feature_list(Column *column, Reader list, Fault *fault) {
    int64_t steps = list.pos ? 0 : MISSING;
    for (Reader feature; list.pos != list.end; steps++) {
        if (next_tag(&list, &feature) != FIRST) return EXAMPLE_MALFORMED;
        ExampleStatus status = add_feature(column, feature, fault);
        if (status != EXAMPLE_OK) return status;
    }
    return push_count(&column->steps, steps);
}

SPECIALIZED ExampleStatus add_record(Reader record, Section section, Index index, Column *columns,
                                     size_t count, Fault *fault) {
    if (!read_outline(record, section, index)) return EXAMPLE_MALFORMED;
    for (size_t i = 0; i < count; i++) {
        Reader value = columns[i].latest;
        columns[i].latest = (Reader){NULL, NULL};
        ExampleStatus status = section == FEATURES ? add_feature(&columns[i], value, fault)
                                                   : add_feature_list(&columns[i], value, fault);
        if (status != EXAMPLE_OK) return fault->column = i, status;
    }
    return EXAMPLE_OK;
}

ExampleStatus example_scan(const Reader *records, size_t record_count, Section section,
                           Column *columns, size_t column_count, Fault *fault) {
    size_t size = 64;
    while (size < 4 * column_count) size *= 2;
    Index index = {calloc(size, sizeof(Column *)), size - 1};
    if (!index.slots) return EXAMPLE_NO_MEMORY;
    for (size_t i = 0; i < column_count; i++) *find(index, columns[i].key) = &columns[i];
    ExampleStatus status = EXAMPLE_OK;
    for (size_t i = 0; status == EXAMPLE_OK && i < record_count; i++) {
        fault->record = i;
        status = add_record(records[i], section, index, columns, column_count, fault);
    }
    free(index.slots);
    return status;
}

static void join_runs(const Column *column, uint8_t *out) {
    const Reader *runs = column->runs.items;
    for (size_t i = 0; i < column->runs.count; out += remaining(runs[i++]))
        memcpy(out, runs[i].pos, remaining(runs[i]));
}

bool column_decode(const Column *column, void *out) {
    if (!column->values) return true;
    if (column->kind == FLOAT_LIST) return join_runs(column, out), true;
    /* Runs tend to be short, and the vector kernel is fast on long ones. */
    size_t size = 0;
    const Reader *runs = column->runs.items;
    for (size_t i = 0; i < column->runs.count; i++) size += remaining(runs[i]);
    uint8_t *joined = malloc(size);
    if (!joined) return false;
    join_runs(column, joined);
    kernels()->decode_varints(&(Reader){joined, joined + size}, out, column->values);
    free(joined);
    return true;
}

void column_free(Column *column) {
    free(column->runs.items);
    free(column->counts.items);
    free(column->steps.items);
}
