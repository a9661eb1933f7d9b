#!/bin/sh
# Runs SciPy's own FFT tests through PyTorch, CuPy and JAX on the drop-in. $1 is the build folder,
# and $2 a limit in seconds.
build=$(realpath "${1:-build}")
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
cd "$logs" || exit 1

export DEFFT_LOG=1 SCIPY_ARRAY_API=1 SCIPY_DEVICE=cuda XLA_PYTHON_CLIENT_PREALLOCATE=false
for client in torch cupy jax; do
    {
        timeout "${2:-600}" "$build/defft" run -- \
            python3 -m pytest --pyargs scipy.fft.tests.test_basic -k $client \
            -q --tb=line --disable-warnings -p no:cacheprovider || echo "FAILED: $client"
    } >$client.log 2>&1 &
done
wait
grep -v -e '^defft: plan' -e '^defft:  ' -e 'calls of cufft[^EX]' ./*.log
! grep -q -e '^FAILED' -e 'no cuFFT call' ./*.log
