// What an importer may offer to training. Each table is an extension: see tenon_plugin.
//
// Training changes values by name. So an importer gives a float constant a name only if it is one
// tensor of the file, in the file's layout, and gives no other constant that name.
#ifndef TENON_EXPORT_H
#define TENON_EXPORT_H

#include <tenon/importer.h>

// A file that is being written. It takes its place once the whole export has succeeded.
typedef struct tenon_new_file {
  uint32_t struct_size;
  const char* name;  // Without its folder.
  void* self;
  // [calling-thread]
  tenon_status (*append)(void* self, const void* data, uint64_t size, const tenon_sink* errors);
} tenon_new_file;

typedef struct tenon_export_args {
  uint32_t struct_size;
  uint32_t change_count;
  // Values of the imported graph, without ids, producers or consumers. One with `data` is a stored
  // tensor, in the element type that it was imported with. One without is a result whose extents
  // have changed, which the file may not know; an open extent stays as the file has it.
  const tenon_value* const* changes;
  const tenon_import_args* source;  // The same files and signature as at import, and no builder.
  const tenon_new_file* model;
  void* self;
  // Starts a file beside the model. Its name is made of the model's and `suffix`, and is never that
  // of a file of the source. `*out` is valid until the export returns. [calling-thread]
  tenon_status (*add_file)(void* self, const char* suffix, const tenon_new_file** out,
                           const tenon_sink* errors);
} tenon_export_args;

#define TENON_EXPORTER_ID "tenon.exporter/1"
typedef struct tenon_exporter {
  uint32_t struct_size;
  // Writes the source again with the changes, and keeps all else that it holds, also what the
  // importer does not understand. The result refers to no file of the source. [any-thread]
  tenon_status (*export_model)(void* instance, const tenon_export_args* args,
                               const tenon_sink* errors);
} tenon_exporter;

#define TENON_TRAINING_DEFAULTS_ID "tenon.training-defaults/1"
typedef struct tenon_training_defaults {
  uint32_t struct_size;
  // Writes to `report` one JSON object with the keys of a training config. Its "trainable" lists
  // the plain names of constants, of which the host keeps those that are parameters. `source` has
  // no builder. [any-thread]
  tenon_status (*read)(void* instance, const tenon_import_args* source, const tenon_sink* report,
                       const tenon_sink* errors);
} tenon_training_defaults;

#endif
