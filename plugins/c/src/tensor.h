/* TensorProto in and out, by the rules in docs/formats.md. */
#ifndef TFCOMPAT_TENSOR_H
#define TFCOMPAT_TENSOR_H

#include "wire.h"

enum { TENSOR_CONTENT = 4, STRING_VAL = 8, BOOL_VAL = 11, FLOAT8_VAL = 18 };
enum { MAX_DIMS_REPORTED = 255, MAX_HEADER_BYTES = 32 + 13 * MAX_RANK };

typedef struct {
    int32_t dtype;
    uint32_t field; /* Of the typed values. */
    size_t size;    /* 1, 2, 4, 8 or 16 bytes. */
} Element;

typedef struct {
    size_t fill_bytes, rank, depth;
} TensorLimits;

typedef enum {
    TENSOR_OK = WIRE_OK,
    TENSOR_MALFORMED = WIRE_MALFORMED,
    TENSOR_TOO_DEEP = WIRE_TOO_DEEP,
    TENSOR_NO_MEMORY = WIRE_NO_MEMORY,
    TENSOR_BAD_DTYPE,
    TENSOR_BAD_SHAPE,
    TENSOR_BAD_CONTENT_SIZE,
    TENSOR_BAD_BOOL,
    TENSOR_OVER_FILL_LIMIT,
} TensorStatus;

/* A checked proto. It points into the input. */
typedef struct {
    Element element;
    int32_t dtype;       /* As found. */
    size_t rank;         /* As found; `dims` holds the first MAX_DIMS_REPORTED. */
    size_t count;        /* Of elements. */
    Reader content;      /* If not empty, it holds all the elements. */
    Reader values;       /* The fields from the first typed value on. */
    size_t given;        /* The typed values that are used; the last of them repeats. */
    Reader last;         /* The payload of the last typed field, or the text in string content. */
    size_t bad_bool;     /* The index, for TENSOR_BAD_BOOL. */
    size_t fill_width;   /* What each repeat counts as, against the limit. */
    int64_t dims[MAX_DIMS_REPORTED];
} Tensor;

/* Whether the field can hold elements of that size. The functions below require it. */
bool tensor_supports(Element element);

/* At most how many bytes `tensor_scan` reads: it steps over the content of most dtypes. */
size_t tensor_scan_work(Reader in, Element element);

/* Checks all of `in`, and finds where the elements are. After this, decoding cannot fail. */
TensorStatus tensor_scan(Reader in, Element element, const TensorLimits *limits, Tensor *tensor);

/* Writes the `count` elements of a numeric tensor that has no content. `out` is aligned. */
void tensor_decode(const Tensor *tensor, uint8_t *out);

/* Takes the next of the `given` strings. */
Reader tensor_next_string(Tensor *tensor);

/* Writes the dtype and the shape, and the tag and length of any content, in at most
   MAX_HEADER_BYTES. Returns their size. */
size_t tensor_write_header(uint8_t *out, int32_t dtype, const ptrdiff_t *dims, int rank,
                           size_t content_size);

#endif
