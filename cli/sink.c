#include "sink.h"

#include "npy.h"
#include "support.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *volatile unfinished;

static void discard(void) {
    if (unfinished)
        unlink(unfinished);
}

static void discard_and_die(int signal_number) {
    discard();
    raise(signal_number);
}

static void discard_on_any_exit(void) {
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};
    const struct sigaction action = {.sa_handler = discard_and_die, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct sigaction old;
        if (!sigaction(fatal[i], NULL, &old) && old.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(fatal[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN);
    atexit(discard);
}

void sink_check_name(const char *name) {
    if (!has_suffix(name, ".npy") && !has_suffix(name, ".raw"))
        errx(2, "%s: the output's name must end in .npy, or in .raw for bare samples", name);
}

/* That of the file being replaced, or else that of any new file. */
static mode_t mode_for(const sink *s) {
    struct stat status;
    if (stat(s->target, &status)) {
        const mode_t mask = umask(0);
        umask(mask);
        return 0666 & ~mask;
    }
    if (!S_ISREG(status.st_mode))
        errx(1, "%s: exists, and is not a regular file", s->name);
    if (access(s->target, W_OK))
        err(1, "%s", s->name);
    return status.st_mode & 0777;
}

static void write_bytes(const sink *s, int64_t offset, const char *data, int64_t bytes) {
    for (int64_t done = 0; done < bytes;) {
        const ssize_t written = pwrite(s->descriptor, data + done, bytes - done, offset + done);
        if (written < 0)
            err(1, "%s", s->name);
        done += written;
    }
}

sink sink_open(const char *name, const array *a) {
    sink s = {
        .name = name, .target = realpath(name, NULL), .element_bytes = element_bytes(a->type)};
    if (!s.target)
        s.target = format_text("%s", name);
    const mode_t mode = mode_for(&s);
    const char *slash = strrchr(s.target, '/');
    discard_on_any_exit();
    unfinished =
        format_text("%.*s.defft-XXXXXX", slash ? (int)(slash + 1 - s.target) : 0, s.target);
    s.descriptor = mkstemp(unfinished);
    if (s.descriptor < 0)
        err(1, "%s", name);
    fchmod(s.descriptor, mode); /* file systems without modes refuse, and that does no harm */
    if (has_suffix(name, ".npy")) {
        char header[NPY_HEADER_CAPACITY];
        s.data_offset = npy_header(a, header);
        write_bytes(&s, 0, header, s.data_offset);
    }
    return s;
}

void sink_write(const sink *s, int64_t first, int64_t count, const void *data) {
    write_bytes(s, s->data_offset + first * s->element_bytes, data, count * s->element_bytes);
}

void sink_commit(const sink *s) {
    char *finished = unfinished;
    if (fsync(s->descriptor) || close(s->descriptor) || rename(finished, s->target))
        err(1, "%s", s->name);
    unfinished = NULL;
    free(finished);
    free(s->target);
}
