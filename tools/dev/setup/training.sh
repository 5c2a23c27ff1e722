# shellcheck shell=bash
# Set-up shared by tools/check-training and tools/benchmark-training.

# shellcheck source=tools/dev/setup/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
# NumPy's own worker threads would spin beside those being timed.
export PYTHONPATH=$TENON_ROOT/tools/bench OPENBLAS_NUM_THREADS=1

export_training_models() {
  local python=$1 folder=$2
  install_packages dataset-fashion-mnist || return
  say "Exporting the models to train into $folder"
  "$python" -m models.training_models "$folder"
}

# run_beside_pytorch MODULE ARGUMENT...: builds tenon and exports the models, if that is needed.
run_beside_pytorch() {
  local module=$1 python argument models build_arguments=(--build-dir "$RELEASE_BUILD")
  shift
  python=$(python_environment models)/bin/python
  for argument in "$@"; do
    case $argument in
      -h | --help) exec "$python" -m "$module" --help ;;
      --build-dir | --build-dir=*) build_arguments=() ;;
    esac
  done
  if ((${#build_arguments[@]})); then build_command; fi

  models=$TENON_CACHE/models/training-$(cat "$TENON_ROOT"/tools/dev/setup/requirements-models.txt \
    "$TENON_ROOT"/tools/bench/models/{calibration,dataset,encoder,export,fashion_network}.py \
    "$TENON_ROOT"/tools/bench/models/training_models.py | content_key)
  make_once "$models" export_training_models "$python" "$models"
  exec "$python" -m "$module" --model-dir "$models" "${build_arguments[@]}" "$@"
}
