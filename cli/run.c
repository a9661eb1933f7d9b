/* `defft run`: starts a program with the drop-in cuFFT preloaded. */
#include "commands.h"

#include <err.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "usage: defft run [--] PROGRAM [ARGUMENT...]\n\n"
    "Runs a program that links cuFFT, for CUDA 11, 12 or 13, on defft instead.\n"
    "DEFFT_LOG=1 shows each plan and the number of calls.\n";

/* Beside this program in a build, and among the libraries once installed. */
static void find_libraries(char *folder) {
    char self[PATH_MAX], candidate[2 * PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        err(1, "cannot find this program's own file");
    const char *home = dirname(self), *places[] = {"cufft", INSTALLED_CUFFT_FOLDER};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        snprintf(candidate, sizeof candidate, "%s/%s/libcufft.so.12", home, places[i]);
        if (realpath(candidate, folder)) {
            *strrchr(folder, '/') = '\0';
            return;
        }
    }
    errx(1, "the drop-in cuFFT is in neither %s/%s nor %s/%s", home, places[0], home, places[1]);
}

/* All three: the version on each of the program's symbols picks the right one. */
static void preload(void) {
    char folder[PATH_MAX], *list;
    find_libraries(folder);
    if (strpbrk(folder, " :"))
        errx(1, "the loader cannot preload from a path with a space or a colon: %s", folder);
    const char *earlier = getenv("LD_PRELOAD");
    if (asprintf(&list, "%s %s/libcufft.so.12 %s/libcufft.so.11 %s/libcufft.so.10",
                 earlier ? earlier : "", folder, folder, folder) < 0 ||
        setenv("LD_PRELOAD", list, 1))
        err(1, "cannot set LD_PRELOAD");
    free(list);
}

/* An empty file that the library writes to on its first call. */
static int create_mark(void) {
    int mark = memfd_create("defft-run", MFD_CLOEXEC);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), mark);
    if (mark < 0 || setenv("DEFFT_RUN_MARK", path, 1))
        err(1, "cannot set DEFFT_RUN_MARK");
    return mark;
}

static pid_t child;

/* The terminal signals the whole group itself, so only what a process sends is passed on. */
static void pass_on(int number, siginfo_t *info, void *context) {
    (void)context;
    if (info->si_code != SI_KERNEL)
        kill(child, number);
}

static int run_to_end(char **argv) {
    child = fork();
    if (child < 0)
        err(1, "cannot start %s", argv[0]);
    if (child == 0) {
        execvp(argv[0], argv);
        int status = errno == ENOENT ? 127 : 126;
        warn("cannot start %s", argv[0]);
        _exit(status);
    }
    const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &action, NULL);
    int status;
    if (waitpid(child, &status, 0) < 0)
        err(1, "lost %s", argv[0]);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int command_run(int argc, char **argv) {
    if (argc > 1 && (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))) {
        fputs(usage, stdout);
        return 0;
    }
    char **program = argv + 1 + (argc > 1 && !strcmp(argv[1], "--"));
    if (!program[0])
        errx(2, "run needs a program: defft run -- PROGRAM [ARGUMENT...]");
    preload();
    int mark = create_mark(), status = run_to_end(program);
    bool has_started = status != 126 && status != 127;
    if (has_started && lseek(mark, 0, SEEK_END) == 0)
        warnx("no cuFFT call arrived: %s made none, or has cuFFT linked statically", program[0]);
    return status;
}
