#include "tensor.h"

#include "kernels.h"

enum { DTYPE = 1, TENSOR_SHAPE = 2, SHAPE_DIM = 2, DIM_SIZE = 1 };
enum { STRING_TAG = STRING_VAL << 3 | LEN };

static const Schema dim_schema = {{[2] = {UTF8_TEXT, NULL}}};
static const Schema shape_schema = {{[SHAPE_DIM] = {MESSAGE, &dim_schema}}};
static const Schema dtype_and_shape_schema = {{[2] = {MESSAGE, &shape_schema}}};
static const Schema resource_schema = {{
    [1] = {UTF8_TEXT, NULL}, /* device */
    [2] = {UTF8_TEXT, NULL}, /* container */
    [3] = {UTF8_TEXT, NULL}, /* name */
    [5] = {UTF8_TEXT, NULL}, /* maybe_type_name */
    [6] = {MESSAGE, &dtype_and_shape_schema},
}};
extern const Schema tensor_schema;
static const Schema variant_schema = {{[1] = {UTF8_TEXT, NULL}, [3] = {MESSAGE, &tensor_schema}}};
const Schema tensor_schema = {{
    [TENSOR_SHAPE] = {MESSAGE, &shape_schema},
    [5] = {PACKED_32, NULL},      /* float_val */
    [6] = {PACKED_64, NULL},      /* double_val */
    [7] = {PACKED_VARINT, NULL},  /* int_val */
    [9] = {PACKED_32, NULL},      /* scomplex_val */
    [10] = {PACKED_VARINT, NULL}, /* int64_val */
    [11] = {PACKED_VARINT, NULL}, /* bool_val */
    [12] = {PACKED_64, NULL},     /* dcomplex_val */
    [13] = {PACKED_VARINT, NULL}, /* half_val */
    [14] = {MESSAGE, &resource_schema},
    [15] = {MESSAGE, &variant_schema},
    [16] = {PACKED_VARINT, NULL}, /* uint32_val */
    [17] = {PACKED_VARINT, NULL}, /* uint64_val */
}};

/* The wire type of a typed value on its own. Numbers may also come packed, as a LEN. */
static WireType unpacked_type(uint32_t number) {
    if (number >= COUNT_OF(tensor_schema.fields)) return LEN;
    switch (tensor_schema.fields[number].content) {
    case PACKED_VARINT: return VARINT;
    case PACKED_32: return FIXED32;
    case PACKED_64: return FIXED64;
    default: return LEN;
    }
}

bool tensor_supports(Element element) {
    size_t size = element.size, most = unpacked_type(element.field) == VARINT ? 8 : 16;
    return size && size <= most && !(size & (size - 1));
}

/* Finds the next field with this number and either wire type, in input that has been checked. */
SPECIALIZED bool find_field(Reader *in, uint32_t number, WireType one, WireType other,
                            Field *field) {
    size_t groups = 0;
    while (read_field(in, field)) {
        if (!groups && field->number == number && (field->type == one || field->type == other))
            return true;
        if (field->type == START_GROUP) groups++;
        if (field->type == END_GROUP) groups--;
    }
    return false;
}

static void append_dims(Reader shape, Tensor *tensor) {
    Field dim, size;
    for (; find_field(&shape, SHAPE_DIM, LEN, LEN, &dim); tensor->rank++) {
        if (tensor->rank >= MAX_DIMS_REPORTED) continue;
        tensor->dims[tensor->rank] = 0;
        while (find_field(&dim.payload, DIM_SIZE, VARINT, VARINT, &size))
            tensor->dims[tensor->rank] = (int64_t)size.value;
    }
}

static WireStatus scan_fields(Reader in, size_t depth, Tensor *tensor) {
    uint32_t wanted = tensor->element.field;
    WireType unpacked = unpacked_type(wanted);
    size_t found = 0; /* Strings, varints, or the bytes of fixed-width values. */
    while (in.pos < in.end) {
        Reader before = in;
        Field field;
        WireStatus status = next_field(&in, &field, depth);
        if (status != WIRE_OK) return status;
        if (field.number == wanted && (field.type == LEN || field.type == unpacked)) {
            size_t more = 1;
            if (unpacked == VARINT) {
                if (field.type == LEN && !kernels()->count_varints(field.payload, &more))
                    return WIRE_MALFORMED;
            } else if (wanted != STRING_VAL) {
                more = remaining(field.payload);
                status = check_field(&tensor_schema, wanted, field.payload, depth);
                if (wanted == FLOAT8_VAL) found = 0; /* Not repeated: the last one wins. */
            }
            if (!found) tensor->values = before;
            while (wanted == STRING_VAL && take_short(&in, STRING_TAG, &field.payload)) more++;
            tensor->last = field.payload;
            found += more;
        } else if (field.type == VARINT && field.number == DTYPE) {
            tensor->dtype = (int32_t)(uint32_t)field.value;
        } else if (field.type == LEN && field.number == TENSOR_CONTENT) {
            tensor->content = field.payload;
        } else if (field.type == LEN) {
            status = check_field(&tensor_schema, field.number, field.payload, depth);
            if (status == WIRE_OK && field.number == TENSOR_SHAPE)
                append_dims(field.payload, tensor);
        }
        if (status != WIRE_OK) return status;
    }
    bool counted_bytes = unpacked != VARINT && wanted != STRING_VAL;
    tensor->given = counted_bytes ? found / tensor->element.size : found;
    return WIRE_OK;
}

static bool count_elements(Tensor *tensor, size_t most_rank) {
    if (tensor->rank > min_size(most_rank, MAX_RANK)) return false;
    uint64_t most = PTRDIFF_MAX / tensor->element.size, product = 1;
    bool empty = false;
    for (size_t i = 0; i < tensor->rank; i++) {
        int64_t dim = tensor->dims[i];
        if (dim < 0 || (uint64_t)dim > most / product) return false;
        if (dim) product *= (uint64_t)dim;
        empty |= !dim;
    }
    tensor->count = empty ? 0 : (size_t)product;
    return true;
}

/* String content is a 32-bit varint length for each element, then all their bytes. */
static bool split_strings(Tensor *tensor) {
    Reader in = tensor->content;
    uint64_t total = 0, length;
    for (size_t i = 0; i < tensor->count; i++) {
        if (!read_varint(&in, MAX_VARINT32_BYTES, &length)) return false;
        total += (uint32_t)length;
        if (total > remaining(in)) return false;
    }
    tensor->values = tensor->content;
    tensor->last = in;
    return total == remaining(in);
}

/* Returns the index of the first byte above 1, or `size`. */
static size_t find_bad_bool(const uint8_t *bytes, size_t size) {
    size_t index = 0;
    for (; size - index >= 256; index += 256) {
        uint8_t all = 0;
        for (size_t i = 0; i < 256; i++) all |= bytes[index + i];
        if (all > 1) break;
    }
    while (index < size && bytes[index] <= 1) index++;
    return index;
}

static TensorStatus check_content(Tensor *tensor) {
    size_t size = remaining(tensor->content);
    tensor->given = tensor->count;
    if (tensor->element.field == STRING_VAL)
        return split_strings(tensor) ? TENSOR_OK : TENSOR_BAD_CONTENT_SIZE;
    if (size != tensor->count * tensor->element.size) return TENSOR_BAD_CONTENT_SIZE;
    if (tensor->element.field != BOOL_VAL) return TENSOR_OK;
    tensor->bad_bool = find_bad_bool(tensor->content.pos, size);
    return tensor->bad_bool < size ? TENSOR_BAD_BOOL : TENSOR_OK;
}

size_t tensor_scan_work(Reader in, Element element) {
    size_t size = remaining(in);
    if (element.field == STRING_VAL || element.field == BOOL_VAL) return size;
    Field field;
    for (int i = 0; i < TENSOR_CONTENT && read_field(&in, &field); i++) /* Writers keep order. */
        if (field.number == TENSOR_CONTENT) return size - remaining(field.payload);
    return size;
}

TensorStatus tensor_scan(Reader in, Element element, const TensorLimits *limits, Tensor *tensor) {
    Reader nothing = {in.end, in.end};
    tensor->element = element;
    tensor->dtype = 0;
    tensor->rank = 0;
    tensor->content = tensor->values = tensor->last = nothing;

    WireStatus status = scan_fields(in, limits->depth, tensor);
    if (status != WIRE_OK) return (TensorStatus)status;
    if (tensor->dtype != element.dtype) return TENSOR_BAD_DTYPE;
    if (!count_elements(tensor, limits->rank)) return TENSOR_BAD_SHAPE;
    if (!tensor->count) tensor->content = nothing;
    if (remaining(tensor->content)) return check_content(tensor);

    tensor->given = min_size(tensor->given, tensor->count);
    tensor->fill_width = element.field == STRING_VAL ? remaining(tensor->last) + 8 : element.size;
    bool fits = tensor->count - tensor->given <= limits->fill_bytes / tensor->fill_width;
    return fits ? TENSOR_OK : TENSOR_OVER_FILL_LIMIT;
}

SPECIALIZED void narrow(const uint64_t *values, size_t count, uint8_t *out, size_t size) {
    for (size_t i = 0; i < count; i++) {
        uint32_t word = (uint32_t)values[i];
        uint16_t half = (uint16_t)word;
        if (size == 4) memcpy(out + 4 * i, &word, 4);
        if (size == 2) memcpy(out + 2 * i, &half, 2);
        if (size == 1) out[i] = (uint8_t)word;
    }
}

/* Decodes varints to elements until `in` or the room ends. Returns the bytes written. */
static size_t decode_integers(Reader in, Element element, uint8_t *out, size_t room) {
    size_t size = element.size, done = 0;
    if (size == 8) return 8 * kernels()->decode_varints(&in, (uint64_t *)out, room / 8);
    while (in.pos < in.end && done < room) {
        uint64_t batch[1024];
        size_t most = min_size(COUNT_OF(batch), (room - done) / size);
        size_t count = kernels()->decode_varints(&in, batch, most);
        if (element.field == BOOL_VAL)
            for (size_t i = 0; i < count; i++) batch[i] = batch[i] != 0;
        if (size == 1) narrow(batch, count, out + done, 1);
        if (size == 2) narrow(batch, count, out + done, 2);
        if (size == 4) narrow(batch, count, out + done, 4);
        done += count * size;
    }
    return done;
}

/* Repeats the element at `out` up to `total` bytes, in pieces that stay in the cache. */
static void repeat_element(uint8_t *out, size_t size, size_t total) {
    for (size_t done = size; done < total;) {
        size_t piece = min_size(min_size(done, 16384), total - done);
        memcpy(out + done, out, piece);
        done += piece;
    }
}

void tensor_decode(const Tensor *tensor, uint8_t *out) {
    Element element = tensor->element;
    WireType unpacked = unpacked_type(element.field);
    size_t given = tensor->given * element.size, total = tensor->count * element.size, done = 0;
    Reader in = tensor->values;
    Field field;
    while (done < given && find_field(&in, element.field, LEN, unpacked, &field)) {
        if (unpacked == VARINT) {
            done += decode_integers(field.payload, element, out + done, given - done);
        } else {
            size_t size = min_size(remaining(field.payload), given - done);
            memcpy(out + done, field.payload.pos, size);
            done += size;
        }
    }
    if (given)
        repeat_element(out + given - element.size, element.size, total - given + element.size);
    else
        memset(out, 0, total);
}

Reader tensor_next_string(Tensor *tensor) {
    Reader string;
    if (remaining(tensor->content)) {
        uint64_t length;
        read_varint(&tensor->values, MAX_VARINT32_BYTES, &length);
        string = (Reader){tensor->last.pos, tensor->last.pos + (uint32_t)length};
        tensor->last.pos = string.end;
        return string;
    }
    if (take_short(&tensor->values, STRING_TAG, &string)) return string;
    Field field;
    return find_field(&tensor->values, STRING_VAL, LEN, LEN, &field) ? field.payload : tensor->last;
}

/* A size of zero is left out, as proto3 has it. */
static size_t dim_message_size(ptrdiff_t dim) { return dim ? 1 + varint_size((uint64_t)dim) : 0; }

size_t tensor_write_header(uint8_t *out, int32_t dtype, const ptrdiff_t *dims, int rank,
                           size_t content_size) {
    size_t shape_size = 0;
    for (int i = 0; i < rank; i++) shape_size += 2 + dim_message_size(dims[i]);
    uint8_t *pos = write_field(out, DTYPE, VARINT, (uint64_t)dtype);
    pos = write_field(pos, TENSOR_SHAPE, LEN, shape_size);
    for (int i = 0; i < rank; i++) {
        pos = write_field(pos, SHAPE_DIM, LEN, dim_message_size(dims[i]));
        if (dims[i]) pos = write_field(pos, DIM_SIZE, VARINT, (uint64_t)dims[i]);
    }
    if (content_size) pos = write_field(pos, TENSOR_CONTENT, LEN, content_size);
    return (size_t)(pos - out);
}
