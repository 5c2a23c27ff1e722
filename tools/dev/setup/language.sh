# shellcheck shell=bash
# The set-up of tools/benchmark --language-models. Source common.sh first.

packages_of() {
  local environment
  environment=$(python_environment "$1") || return
  "$environment/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))'
}

export_language_models() {
  local python=$1 folder=$2 optimum
  optimum=$(packages_of optimum) || return
  say "Making SmolLM2's three forms in $folder"
  "$python" -m models.language_models "$folder" "$optimum"
}

# Builds tenon and llama.cpp, and makes the models, if that is needed.
benchmark_language_models() {
  local hub python argument models build=(--build-dir "$RELEASE_BUILD") has_models=false
  install_packages g++ cmake ninja-build
  hub=$(packages_of hub)
  python=$(CMAKE_ARGS='-DGGML_NATIVE=ON -DLLAVA_BUILD=OFF' python_environment language)/bin/python
  # NumPy's own worker threads would spin beside those being timed.
  export PYTHONPATH=$PYTHONPATH:$hub OPENBLAS_NUM_THREADS=1 ORT_DISABLE_TELEMETRY=1
  for argument in "$@"; do
    case $argument in
      -h | --help) exec "$python" -m language.benchmark --help ;;
      --build-dir | --build-dir=*) build=() ;;
      --model-dir | --model-dir=*) has_models=true ;;
    esac
  done
  if ((${#build[@]})); then build_command; fi

  models=$TENON_CACHE/models/language-$(cat "$TENON_ROOT"/tools/bench/models/language_models.py \
    "$TENON_ROOT"/tools/dev/setup/requirements-{hub,language,optimum}.txt | content_key)
  $has_models || make_once "$models" export_language_models "$python" "$models"
  exec "$python" -m language.benchmark --model-dir "$models" "${build[@]}" "$@"
}
