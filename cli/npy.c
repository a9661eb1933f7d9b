/* NumPy's .npy files: magic, version, header length, then a Python dict in text, then the data. */
#include "npy.h"

#include "source.h"
#include "support.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAGIC_BYTES = 6, MAX_HEADER_BYTES = 1 << 20, DATA_ALIGNMENT = 64 };

static _Noreturn void damaged(const source *s, const char *key) {
    errx(1, "%s: the .npy header has no valid '%s'", s->path, key);
}

static const char *skip_space(const char *text) { return text + strspn(text, " \t\r\n"); }

static const char *find_value(const source *s, const char *header, const char *key) {
    const char *at = strstr(header, key);
    if (!at || !strspn(at += strlen(key), "'\"") || *(at = skip_space(at + 1)) != ':')
        damaged(s, key);
    return skip_space(at + 1);
}

static bool is_supported(element_type type) {
    if (type.kind == 'f')
        return type.bytes == 2 || type.bytes == 4 || type.bytes == 8;
    return (type.kind == 'i' || type.kind == 'u') &&
           (type.bytes == 1 || type.bytes == 2 || type.bytes == 4 || type.bytes == 8);
}

static element_type parse_type(const source *s, const char *value) {
    if (*value == '[')
        errx(1, "%s: holds records with named fields; save one array of numbers", s->path);
    if (!strspn(value++, "'\""))
        damaged(s, "descr");
    const char *code = value + (strspn(value, "<>|=") > 0);
    element_type type = {.kind = *code,
                         .big_endian = *value == '>' || (*value != '<' && NATIVE_BIG_ENDIAN)};
    const long bytes = *code ? strtol(code + 1, NULL, 10) : 0;
    type.is_complex = type.kind == 'c';
    type.bytes = bytes > 0 && bytes <= 16 ? (int)bytes >> type.is_complex : 0;
    if (type.kind == 'b' || type.kind == 'c')
        type.kind = type.is_complex ? 'f' : 'u';
    if (!is_supported(type))
        errx(1, "%s: dtype '%.*s' is not an integer, or a float or complex of up to 64-bit parts",
             s->path, (int)strcspn(value, "'\"\n"), value);
    return type;
}

static void parse_shape(source *s, const char *value) {
    array *a = &s->array;
    if (*value != '(')
        damaged(s, "shape");
    for (value = skip_space(value + 1); *value != ')'; value = skip_space(value)) {
        if (!isdigit((unsigned char)*value) || a->rank == ARRAY_MAX_RANK)
            damaged(s, "shape");
        char *end;
        a->shape[a->rank++] = strtoll(value, &end, 10);
        value = skip_space(end + (*end == 'L')); /* Python 2 wrote long integers so */
        value += *value == ',';
    }
}

static void read_header_bytes(const source *s, void *out, size_t bytes) {
    if (fread(out, 1, bytes, s->file) != bytes)
        errx(1, "%s: truncated inside the .npy header", s->path);
}

static char *read_header(const source *s) {
    unsigned char start[MAGIC_BYTES + 2], length[4] = {0};
    read_header_bytes(s, start, sizeof start);
    const int version = start[MAGIC_BYTES];
    if (version < 1 || version > 3)
        errx(1, "%s: .npy version %d is unknown", s->path, version);
    read_header_bytes(s, length, version == 1 ? 2 : 4);
    const int64_t bytes = length[0] | length[1] << 8 | length[2] << 16 | (int64_t)length[3] << 24;
    if (bytes > MAX_HEADER_BYTES)
        damaged(s, "header length");
    char *header = allocate(bytes + 1);
    read_header_bytes(s, header, bytes);
    return header;
}

void npy_open(source *s) {
    char *header = read_header(s);
    s->format = ".npy";
    s->data_offset = ftello(s->file);
    s->array.type = parse_type(s, find_value(s, header, "descr"));
    const char *order = find_value(s, header, "fortran_order");
    s->array.fortran_order = !strncmp(order, "True", 4);
    if (!s->array.fortran_order && strncmp(order, "False", 5) != 0)
        damaged(s, "fortran_order");
    parse_shape(s, find_value(s, header, "shape"));
    free(header);
    const int64_t wanted = array_elements(&s->array, s->path) * element_bytes(s->array.type);
    if (s->file_bytes - s->data_offset < wanted)
        errx(1, "%s: truncated: the array needs %" PRId64 " bytes, and %" PRId64 " are there",
             s->path, wanted, s->file_bytes - s->data_offset);
}

int npy_header(const array *a, char header[NPY_HEADER_CAPACITY]) {
    enum { TEXT_START = MAGIC_BYTES + 4 };
    int used = TEXT_START;
    used += sprintf(header + used, "{'descr': '%c%c%d', 'fortran_order': %s, 'shape': (",
                    a->type.big_endian ? '>' : '<', a->type.is_complex ? 'c' : 'f',
                    element_bytes(a->type), a->fortran_order ? "True" : "False");
    for (int i = 0; i < a->rank; i++)
        used += sprintf(header + used, "%" PRId64 ",", a->shape[i]);
    used += sprintf(header + used, ")}");
    used += sprintf(header + used, "%*s\n", DATA_ALIGNMENT - 1 - used % DATA_ALIGNMENT, "");
    const int text = used - TEXT_START;
    const unsigned char start[] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, text & 0xFF, text >> 8};
    memcpy(header, start, sizeof start);
    return used;
}
