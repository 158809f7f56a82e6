/* Examples and SequenceExamples, read into one column for each wanted feature. */
#ifndef TFCOMPAT_EXAMPLE_H
#define TFCOMPAT_EXAMPLE_H

#include "wire.h"

/* These are the field numbers of Feature and of SequenceExample. */
typedef enum { BYTES_LIST = 1, FLOAT_LIST, INT64_LIST } Kind;
typedef enum { FEATURES = 1, FEATURE_LISTS } Section;

enum { MISSING = -1, NO_KIND = -2 }; /* In place of a count. */

typedef enum { EXAMPLE_OK, EXAMPLE_MALFORMED, EXAMPLE_WRONG_KIND, EXAMPLE_NO_MEMORY } ExampleStatus;

/* An array that grows. */
typedef struct {
    void *items;
    size_t count, room;
} Pile;

/* The caller sets `key` and `kind`, and zeroes the rest. */
typedef struct {
    Reader key;
    Kind kind;
    Pile runs;     /* Reader: one string, or some encoded numbers, inside a record. */
    Pile counts;   /* int64_t: the values of each Feature. */
    Pile steps;    /* int64_t: the Features of each FeatureList. */
    size_t values; /* In all runs. */
    Reader latest; /* Its value in the current record; NULL if there is none. */
} Column;

typedef struct {
    size_t record, column;
    Kind found;
} Fault;

/* Checks the records and fills the columns, whose keys differ. They point into the records. */
ExampleStatus example_scan(const Reader *records, size_t record_count, Section section,
                           Column *columns, size_t column_count, Fault *fault);

/* Writes the `values` floats or integers of a column. Fails only for lack of memory. */
bool column_decode(const Column *column, void *out);

void column_free(Column *column);

#endif
