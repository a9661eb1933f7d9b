#include "source.h"

#include "support.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const struct {
    const char *magic;
    void (*open)(source *s);
    const char *refusal;
} signatures[] = {
    {"\x93NUMPY", npy_open, NULL},
    {"\x89PNG", picture_open, NULL},
    {"RIFF", audio_open, NULL},
    {"RIFX", audio_open, NULL},
    {"RF64", audio_open, NULL},
    {"fLaC", audio_open, NULL},
    {"ID3", audio_open, NULL},
    {"PK\3\4", NULL, "a .npz or zip archive; extract the array with unzip"},
    {"\x1F\x8B\x08", NULL, "compressed with gzip; unpack it first"},
    {"\xFF\xD8\xFF", NULL, "a JPEG picture; save it as PNG"},
};

static void read_plain(source *s, int64_t first, int64_t count, void *out) {
    const int bytes = element_bytes(s->array.type);
    if (fseeko(s->file, s->data_offset + first * bytes, SEEK_SET) == 0 &&
        fread(out, bytes, count, s->file) == (size_t)count)
        return;
    if (feof(s->file))
        errx(1, "%s: truncated while it was being read", s->path);
    err(1, "%s", s->path);
}

void source_use_file(source *s, const char *path) {
    struct stat status;
    if (stat(path, &status))
        err(1, "%s", path);
    if (!S_ISREG(status.st_mode))
        errx(1, "%s: not a regular file", path);
    if (status.st_size == 0)
        errx(1, "%s: the file is empty", path);
    source opened = {.path = format_text("%s", path),
                     .file = fopen(path, "rb"),
                     .file_bytes = status.st_size,
                     .read = read_plain};
    if (!opened.file)
        err(1, "%s", path);
    source_close(s);
    *s = opened;
}

void source_set_recording(source *s, int64_t frames, int64_t channels) {
    s->array.rank = channels > 1 ? 2 : 1;
    s->array.shape[0] = frames;
    s->array.shape[1] = channels;
    s->signal_axes = 1;
}

static void open_by_signature(source *s) {
    char start[8] = {0};
    if (!fread(start, 1, sizeof start, s->file))
        err(1, "%s", s->path);
    rewind(s->file);
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++) {
        if (strncmp(start, signatures[i].magic, strlen(signatures[i].magic)) != 0)
            continue;
        if (signatures[i].refusal)
            errx(1, "%s: %s", s->path, signatures[i].refusal);
        signatures[i].open(s);
        return;
    }
    errx(1, "%s: not a .npy, SigMF, WAV, FLAC or PNG file; raw samples need --format, such as ci16",
         s->path);
}

source source_open(const char *path, const char *raw_format) {
    source s = {0};
    source_use_file(&s, path);
    if (raw_format)
        raw_open(&s, raw_format);
    else if (has_suffix(path, ".sigmf-meta") || has_suffix(path, ".sigmf-data"))
        sigmf_open(&s);
    else if (has_suffix(path, ".sigmf"))
        errx(1, "%s: a SigMF archive; extract it with tar, and name the .sigmf-meta file", path);
    else
        open_by_signature(&s);
    return s;
}

void source_close(source *s) {
    if (s->release)
        s->release(s->decoder);
    if (s->file)
        fclose(s->file);
    free(s->path);
}
