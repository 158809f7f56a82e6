#include "example.h"

#include <stdlib.h>

#include "kernels.h"

enum { FIRST = 1 << 3 | LEN, SECOND = 2 << 3 | LEN }; /* Tags. */

static bool grow(Pile *pile, size_t room, size_t size) {
    void *items = room <= SIZE_MAX / 4 / size ? realloc(pile->items, room * size) : NULL;
    if (items) *pile = (Pile){items, pile->count, room};
    return items != NULL;
}

SPECIALIZED bool push(Pile *pile, const void *item, size_t size) {
    if (pile->count == pile->room && !grow(pile, 2 * pile->room + 16, size)) return false;
    memcpy((uint8_t *)pile->items + pile->count++ * size, item, size);
    return true;
}

SPECIALIZED ExampleStatus push_count(Pile *pile, int64_t count) {
    return push(pile, &count, sizeof count) ? EXAMPLE_OK : EXAMPLE_NO_MEMORY;
}

/* Returns the next field's tag, or 0 if it is malformed or a group. */
SPECIALIZED uint32_t next_tag(Reader *in, Reader *payload) {
    Field field;
    if (!read_field(in, &field) || field.type == START_GROUP || field.type == END_GROUP) return 0;
    *payload = field.payload;
    return field.number << 3 | field.type;
}

/* Takes the next field, which must have the one-byte tag `tag` of a LEN field. */
SPECIALIZED bool take(Reader *in, uint8_t tag, Reader *payload) {
    return take_short(in, tag, payload) || next_tag(in, payload) == tag;
}

/* Finds a key's column: open addressing, in a table that is at most a quarter full. */
typedef struct {
    Column *column;
    uint64_t digest;
} Entry;

typedef struct {
    Entry *entries;
    size_t mask;
} Index;

static const uint64_t SCRAMBLE = 0x9e3779b97f4a7c15;

/* Two keys of one length, at most eight bytes, are equal if their digests are. */
SPECIALIZED uint64_t digest(Reader key) {
    size_t size = remaining(key);
    if (size < 4) return size ? key.pos[0] | key.pos[size / 2] << 8 | key.end[-1] << 16 : 0;
    if (size <= 8) return load32(key.pos) | (uint64_t)load32(key.end - 4) << 32;
    uint64_t sum = load64(key.end - 8);
    for (; remaining(key) > 8; key.pos += 8) sum = (sum ^ sum >> 32) * SCRAMBLE + load64(key.pos);
    return sum;
}

/* The entry that holds `key`, or the empty one where it would go. */
SPECIALIZED Entry *find(Index index, Reader key) {
    uint64_t sum = digest(key);
    size_t size = remaining(key);
    for (size_t at = (size_t)((sum ^ sum >> 32) * SCRAMBLE >> 32);; at++) {
        Entry *entry = &index.entries[at & index.mask];
        if (!entry->column) return entry;
        if (entry->digest == sum && remaining(entry->column->key) == size &&
            (size <= 8 || memcmp(entry->column->key.pos, key.pos, size) == 0))
            return entry;
    }
}

/* Takes a map's entry in the form that nearly all have: short, with the key first. */
SPECIALIZED bool take_short_entry(Reader *map, Reader *key, Reader *value) {
    if (remaining(*map) < 6) return false;
    const uint8_t *start = map->pos;
    size_t size = start[1], key_size = start[3];
    if ((load32(start) & 0x00ff80ff) != (FIRST << 16 | FIRST) || size + 2 > remaining(*map) ||
        key_size + 4 > size)
        return false;
    const uint8_t *after_key = start + 4 + key_size;
    if (after_key[0] != SECOND || after_key[1] != size - key_size - 4) return false;
    map->pos = start + 2 + size;
    *key = (Reader){start + 4, after_key};
    *value = (Reader){after_key + 2, map->pos};
    return true;
}

SPECIALIZED bool take_entry(Reader *map, Reader *key, Reader *value) {
    Reader entry;
    if (!take(map, FIRST, &entry) || entry.pos == entry.end) return false;
    bool whole = (*entry.pos & 0x7f) == FIRST
                     ? take(&entry, FIRST, key) && take(&entry, SECOND, value)
                     : take(&entry, SECOND, value) && take(&entry, FIRST, key);
    return whole && entry.pos == entry.end;
}

/* Reads a map, and notes the value of each wanted key. An entry is a key and a value, no more. */
SPECIALIZED bool read_map(Reader map, Index index) {
    while (map.pos < map.end) {
        Reader key, value;
        if (!take_short_entry(&map, &key, &value) && !take_entry(&map, &key, &value)) return false;
        Column *column = find(index, key)->column;
        if (column) column->latest = value;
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

/* Counts a short run's varints a word at a time, from its end. Gives up unless it is plainly sound.
   A word may start before the run, among the ten bytes of tags and lengths that lead to it. */
SPECIALIZED bool count_few_varints(Reader run, size_t *count) {
    const uint64_t tops = 0x8080808080808080;
    size_t size = remaining(run);
    if (size > 128 || run.end[-1] >= 0x80) return false;
    uint64_t sums = 0, long_ones = 0; /* A varint that is too long fills half a word. */
    for (ptrdiff_t at = (ptrdiff_t)size - 8; at > -8; at -= 8) {
        uint64_t own = at < 0 ? tops << 8 * -at : tops, continues = load64(run.pos + at) & own;
        sums += (continues ^ own) >> 7;
        continues &= continues >> 8;
        long_ones |= continues & continues >> 16;
    }
    *count = (size_t)(sums * 0x0101010101010101 >> 56);
    return !(long_ones & 0x0000008000000080);
}

/* Counts the values in one field of a list. */
SPECIALIZED bool count_run(Kind kind, uint32_t tag, Reader run, size_t *count) {
    *count = 1;
    if (tag != FIRST)
        return kind != BYTES_LIST && tag == (1 << 3 | (kind == FLOAT_LIST ? FIXED32 : VARINT));
    if (kind == BYTES_LIST) return true;
    if (kind == FLOAT_LIST) return *count = remaining(run) / 4, remaining(run) % 4 == 0;
    return count_few_varints(run, count) || kernels()->count_varints(run, count);
}

SPECIALIZED ExampleStatus add_run(Column *column, uint32_t tag, Reader run, size_t *total) {
    size_t count;
    if (!count_run(column->kind, tag, run, &count)) return EXAMPLE_MALFORMED;
    *total += count;
    column->values += count;
    return push(&column->runs, &run, sizeof run) ? EXAMPLE_OK : EXAMPLE_NO_MEMORY;
}

/* Whether a Feature is one short run of its kind, after two tags and two lengths of a byte. */
SPECIALIZED bool is_short_run(Reader feature, Kind kind) {
    size_t size = remaining(feature) - 4;
    return size < 126 && load32(feature.pos) == ((uint32_t)kind << 3 | LEN | (size + 2) << 8 |
                                                 FIRST << 16 | size << 24);
}

SPECIALIZED ExampleStatus add_feature(Column *column, Reader feature, Fault *fault) {
    size_t total = 0;
    ExampleStatus status;
    if (is_short_run(feature, column->kind)) {
        status = add_run(column, FIRST, (Reader){feature.pos + 4, feature.end}, &total);
        return status == EXAMPLE_OK ? push_count(&column->counts, (int64_t)total) : status;
    }
    if (feature.pos == feature.end)
        return push_count(&column->counts, feature.pos ? NO_KIND : MISSING);
    Reader list, run;
    uint32_t tag = next_tag(&feature, &list);
    if ((tag & 7) != LEN || tag >> 3 > INT64_LIST) return EXAMPLE_MALFORMED;
    if (tag >> 3 != (uint32_t)column->kind) {
        fault->found = (Kind)(tag >> 3);
        return EXAMPLE_WRONG_KIND;
    }
    while (list.pos < list.end) {
        if (!(tag = next_tag(&list, &run))) return EXAMPLE_MALFORMED;
        if ((status = add_run(column, tag, run, &total)) != EXAMPLE_OK) return status;
    }
    return push_count(&column->counts, (int64_t)total);
}

static ExampleStatus add_feature_list(Column *column, Reader list, Fault *fault) {
    int64_t steps = list.pos ? 0 : MISSING;
    for (Reader feature; list.pos != list.end; steps++) {
        if (!take(&list, FIRST, &feature)) return EXAMPLE_MALFORMED;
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
    Index index = {calloc(size, sizeof(Entry)), size - 1};
    if (!index.entries) return EXAMPLE_NO_MEMORY;
    ExampleStatus status = EXAMPLE_OK;
    for (Column *column = columns; column < columns + column_count; column++) {
        *find(index, column->key) = (Entry){column, digest(column->key)};
        if (!grow(&column->counts, record_count + 1, sizeof(int64_t)) ||
            !grow(&column->runs, record_count + 1, sizeof(Reader)))
            status = EXAMPLE_NO_MEMORY;
    }
    for (size_t i = 0; status == EXAMPLE_OK && i < record_count; i++) {
        fault->record = i;
        status = add_record(records[i], section, index, columns, column_count, fault);
    }
    free(index.entries);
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
