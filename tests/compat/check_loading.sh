#!/bin/sh
# `defft run` reaches a program linked with each major version of cuFFT, and says when none calls.
# $1 is the build folder, and $2 NVIDIA's library if there is one.
set -eux
build=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

echo 'int cufftGetVersion(int *version) { return *version = 0; }' >other.c
cat >program.c <<'END'
int cufftGetVersion(int *), printf(const char *, ...);
int main(void) { int version; cufftGetVersion(&version); printf("%d\n", version / 1000); }
END
for major in 10 11 12; do
    soname=libcufft.so.$major
    echo "$soname { global: *; };" >other.map
    cc -shared -fPIC other.c -o $soname -Wl,-soname,$soname,--version-script=other.map
    cc program.c ./$soname -Wl,-rpath,"$work" -o program
    test "$(./program)" = 0
    test "$("$build/defft" run -- ./program 2>log)" = $major
    test ! -s log
    DEFFT_LOG=1 "$build/defft" run ./program 2>&1 | grep '1 calls of cufftGetVersion'
done

status=0
"$build/defft" run -- sh -c 'exit 3' 2>log || status=$?
test $status = 3
grep 'no cuFFT call arrived' log

cmake --install "$build" --prefix installed >/dev/null
test "$(installed/bin/defft run ./program)" = 12

if [ -f "${2:-}" ]; then
    nm -Dj --defined-only "$2" | sed 's/@.*//' | grep '^_*cufft' | sort >theirs
    nm -Dj --defined-only "$build/cufft/libcufft.so.12" | sed 's/@.*//' | sort >ours
    test -z "$(comm -23 theirs ours)"
fi
