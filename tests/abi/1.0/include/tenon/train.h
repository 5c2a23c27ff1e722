// Fine-tuning a model. These functions are in libtenon-train, which inference does not need.
//
// A trainer follows the handle rules of tenon.h, and all its calls are [one-at-a-time]. A call that
// fails leaves every file as it was, and also the parameters and the optimiser's state, unless a
// backend fails while it updates them.
#ifndef TENON_TRAIN_H
#define TENON_TRAIN_H

#include <tenon/tenon.h>

typedef struct tenon_trainer tenon_trainer;

// Writes to `report` one JSON object: what the model's file says of how to train it, with the keys
// of a training config. It is empty if the file says nothing. [any-thread]
TENON_EXPORT tenon_status tenon_model_training_defaults(const tenon_model* model,
                                                        const tenon_sink* report,
                                                        const tenon_sink* errors);

// One of an optimiser's settings; those left out have PyTorch's defaults. All take "learning_rate",
// "weight_decay" and "clip_norm"; "sgd" takes "momentum" and "nesterov"; the others take "beta1",
// "beta2" and "epsilon".
typedef struct tenon_optimizer_setting {
  uint32_t struct_size;
  const char* name;
  double value;
} tenon_optimizer_setting;

// Patterns are matched with the names of parameters and of their layers, as in a placement rule.
// One that matches nothing is an error.
typedef struct tenon_trainer_options {
  uint32_t struct_size;
  uint32_t target_count;  // The loss is summed over the model's first outputs. 0: one.
  // May be NULL. It has no feeds, device ports, arena, time limit or checker, and its shapes are
  // those of one sample.
  const tenon_session_options* session;
  const char* loss;       // NULL or "cross_entropy"; "mse".
  const char* reduction;  // NULL or "mean"; "sum".
  const char* optimizer;  // NULL or "sgd"; "adam" or "adamw".
  const tenon_optimizer_setting* const* settings;
  uint32_t setting_count;
  uint32_t trainable_count;
  const char* const* trainable;  // Patterns. With none, and no `last_layers`, all is trained.
  uint32_t last_layers;          // Trains this many layers at the end, too.
  uint32_t reinitialize_count;
  const char* const* reinitialize;  // Patterns for what starts afresh from `seed`.
  uint64_t classes;                 // Nonzero: the last layer gets this many fresh outputs.
  uint64_t seed;
  uint64_t memory_budget_bytes;  // Nonzero: batches are split until the arena fits.
} tenon_trainer_options;

// Copies the parameters out of the model, which stays as it is. If a gradient has to pass through
// operators that have none, the error lists them all. `options` may be NULL. [any-thread]
TENON_EXPORT tenon_status tenon_trainer_create(tenon_model* model,
                                               const tenon_trainer_options* options,
                                               tenon_trainer** out, const tenon_sink* errors);
TENON_EXPORT void tenon_trainer_release(tenon_trainer* trainer);

// The inputs that a batch has and the outputs that have targets, each with an open first axis. Its
// states are the trained parameters, as float32 in the file's layout. The trainer owns the result.
TENON_EXPORT const tenon_signature* tenon_trainer_signature(const tenon_trainer* trainer);

// The first axis of each tensor counts samples, whatever batch size the model was saved for. A
// target is float32 in its output's shape, or for "cross_entropy" may be int64 class indices.
typedef struct tenon_batch {
  uint32_t struct_size;
  uint32_t input_count;
  uint32_t target_count;
  const tenon_host_tensor* const* inputs;
  const tenon_host_tensor* const* targets;
} tenon_batch;

// The caller sets `struct_size`, and the trainer the rest.
typedef struct tenon_metrics {
  uint32_t struct_size;
  double loss;           // Under the trainer's reduction.
  uint64_t predictions;  // How many classes were chosen. 0 for "mse".
  uint64_t correct;
} tenon_metrics;

// Updates the parameters from one batch, and gives the metrics from before that. A loss or gradient
// that is not finite is TENON_INVALID. With shapes met lately, nothing is allocated. Here and
// below, `out` may be NULL.
TENON_EXPORT tenon_status tenon_trainer_step(tenon_trainer* trainer, const tenon_batch* batch,
                                             tenon_metrics* out, const tenon_sink* errors);
// Gives the metrics, and changes nothing.
TENON_EXPORT tenon_status tenon_trainer_evaluate(tenon_trainer* trainer, const tenon_batch* batch,
                                                 tenon_metrics* out, const tenon_sink* errors);

// The two halves of a step, between which the gradients can be read and written.
TENON_EXPORT tenon_status tenon_trainer_compute_gradients(tenon_trainer* trainer,
                                                          const tenon_batch* batch,
                                                          tenon_metrics* out,
                                                          const tenon_sink* errors);
TENON_EXPORT tenon_status tenon_trainer_apply_gradients(tenon_trainer* trainer,
                                                        const tenon_sink* errors);

TENON_EXPORT tenon_status tenon_trainer_set_learning_rate(tenon_trainer* trainer, double rate,
                                                          const tenon_sink* errors);

typedef uint32_t tenon_parameter_part;
enum {
  TENON_PARAMETER_VALUE = 0,
  TENON_PARAMETER_GRADIENT = 1,  // From tenon_trainer_compute_gradients; a step may spoil it.
};

typedef struct tenon_parameter_args {
  uint32_t struct_size;
  uint32_t index;  // Into the signature's states.
  tenon_parameter_part part;
  float* items;
  uint64_t count;  // All of the parameter's.
} tenon_parameter_args;

// Copy a parameter to `items`, and from them.
TENON_EXPORT tenon_status tenon_trainer_read(tenon_trainer* trainer,
                                             const tenon_parameter_args* args,
                                             const tenon_sink* errors);
TENON_EXPORT tenon_status tenon_trainer_write(tenon_trainer* trainer,
                                              const tenon_parameter_args* args,
                                              const tenon_sink* errors);

// Has later steps report their kernels, as tenon_bindings_set_observer does.
TENON_EXPORT tenon_status tenon_trainer_set_observer(tenon_trainer* trainer,
                                                     const tenon_observer* observer,
                                                     const tenon_sink* errors);

// Plans a step without running it, and reports as tenon_explain does, with the memory by kind of
// tensor. Only the batch's types are read.
TENON_EXPORT tenon_status tenon_trainer_explain(tenon_trainer* trainer, const tenon_batch* batch,
                                                const tenon_sink* report, const tenon_sink* errors);

// Where the application stands in its data. A checkpoint keeps it without reading it.
typedef struct tenon_progress {
  uint32_t struct_size;
  uint64_t epoch;     // Those that have ended.
  uint64_t sample;    // Those of the next epoch that have been trained.
  const char* notes;  // Anything else that the application needs to go on. May be NULL.
} tenon_progress;

// Writes the parameters and the optimiser's state to a new file, which then replaces `path`.
// `progress` may be NULL.
TENON_EXPORT tenon_status tenon_trainer_save(tenon_trainer* trainer, const char* path,
                                             const tenon_progress* progress,
                                             const tenon_sink* errors);
// Refuses a checkpoint that is damaged, or is for another model, other parameters or another
// optimiser. `*out` belongs to the trainer until its next load. `out` may be NULL.
TENON_EXPORT tenon_status tenon_trainer_load(tenon_trainer* trainer, const char* path,
                                             const tenon_progress** out, const tenon_sink* errors);

// Writes the model's file again with the present parameters, to a new file which then replaces
// `path`. TENON_UNSUPPORTED if the model has no file, or its importer cannot write.
TENON_EXPORT tenon_status tenon_trainer_export(tenon_trainer* trainer, const char* path,
                                               const tenon_sink* errors);

#endif
