# shellcheck shell=bash
# The builds beside the usual one. Source it after common.sh.

THREAD_SANITIZED_BUILD=$TENON_ROOT/build/tsan
SANITIZED_BUILD=$TENON_ROOT/build/asan
ARM_BUILD=$TENON_ROOT/build/arm

build_thread_sanitized() {
  configure "$THREAD_SANITIZED_BUILD" -Db_sanitize=thread -Dbuildtype=debugoptimized \
    -Doptimization=1 -Ddebug=false -Db_lundef=false -Dtests=enabled
  build "$THREAD_SANITIZED_BUILD" concurrency
}

# Debian 12 has this compiler in its security suite, which a minimal system may not list.
can_sanitize() { command -v clang-22 >/dev/null || apt-cache show clang-22 &>/dev/null; }

# With AddressSanitizer, UBSan and the fuzzers.
configure_sanitized() {
  can_sanitize || die "clang-22 is needed; add bookworm-security to apt's sources"
  install_build_packages doctest-dev clang-22 libclang-rt-22-dev
  local flags='-gline-tables-only -fno-sanitize-recover=all'
  CC='ccache clang-22' CXX='ccache clang++-22' configure "$SANITIZED_BUILD" \
    -Db_sanitize=address,undefined -Doptimization=1 -Ddebug=false -Db_lundef=false \
    -Dc_args="$flags" -Dcpp_args="$flags" -Dtests=enabled -Dfuzzers=true -Dopencl=disabled
}

# The core, tflite and the kernels of a keyword spotter: as shared libraries, and as one program.
build_small() {
  local options=(-Dwerror=true -Donnx=disabled -Dopencl=disabled -Dtrain=disabled -Dcli=disabled
    -Dgguf=disabled -Dgenerate=disabled -Dheft=disabled -Dsimd_dispatch=false
    '-Doperators=AveragePoolChannelsLast,ConvChannelsLast,Gemm,Relu,Softmax')
  configure "$TENON_ROOT/build/small" "${options[@]}"
  build "$TENON_ROOT/build/small"
  configure "$TENON_ROOT/build/static" "${options[@]}" -Dstatic=true
  build "$TENON_ROOT/build/static" sdk/examples/classify{,-standalone}
}

build_for_arm() {
  install_packages g++-aarch64-linux-gnu qemu-user
  local cross=(--cross-file "$TENON_ROOT/config/aarch64.ini")
  if is_configured "$ARM_BUILD"; then cross=(); fi
  configure "$ARM_BUILD" "${cross[@]}" -Dtests=enabled -Donnx=disabled -Dcli=disabled
  build "$ARM_BUILD" plugins/libtenon-{reference,cpu,tflite}.so tests/test-{core,thread-pool,cpu} \
    tests/support/plugins/libdoubler.so sdk/examples/classify
}

# build_wheel FOLDER: with the flags of the usual build, so that the compiler's cache has its code.
build_wheel() {
  local environment
  environment=$(python_environment wheel)
  say "Building the wheel"
  PATH=$environment/bin:$PATH "$environment/bin/pip" wheel --quiet --disable-pip-version-check \
    --no-build-isolation --no-deps --wheel-dir "$1" --config-settings=setup-args=-Dwerror=true \
    --config-settings=build-dir="$TENON_ROOT/build/wheel" "$TENON_ROOT" >&2
}
