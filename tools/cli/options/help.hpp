// What --help prints after the flags.
#pragma once

namespace tenon::cli::help {

inline constexpr const char* overview = R"(Examples:
  tenon run model.onnx --input x.npy --output-dir out
  tenon run classifier.json --input photo.jpg
  tenon bench model.tflite --threads 2
  tenon explain model.onnx --backends opencl,cpu --html plan.html
  tenon profile model.onnx --backends opencl,cpu --output costs.json

'tenon COMMAND --help' shows a command's flags.
Exit status: 0 done; 2 bad arguments, config, model or input; 3 a plugin, memory or a write failed.)";

inline constexpr const char* run =
    R"(An input is a .npy file, an ONNX .pb tensor, a picture (PNG, JPEG, BMP) or raw bytes.
A config also says how pictures are resized and normalised. A flag replaces the config's value.

Examples:
  tenon run model.onnx --input x.npy --output-dir out
  tenon run model.onnx --input ids=ids.npy --input mask=mask.npy
  tenon run model.tflite --input photo.jpg --labels labels.txt --top 3
  tenon run vad.onnx --stream --input frames.npy --feed state_out=state
  tenon run classifier.json --input photo.jpg --json)";

inline constexpr const char* bench =
    R"(Inputs that are not given are made from a fixed seed, with open dimensions taken as 1.
Each run starts from fresh state. With --stream, a run is a whole stream.
The times of single steps, and the trace, come from further runs that are not in the headline.

Examples:
  tenon bench model.onnx
  tenon bench model.onnx --shape images=8x3x224x224 --threads 4 --runs 50
  tenon bench model.onnx --backends opencl,cpu --executor parallel --trace trace.json
  tenon bench model.tflite --backends reference --json)";

inline constexpr const char* explain =
    R"(Open dimensions are taken as 1, unless --shape or --input fixes them.
The model is run once only if some of its shapes depend on its data.

Examples:
  tenon explain model.onnx
  tenon explain model.onnx --backends opencl,cpu --place-op Softmax=cpu --html plan.html
  tenon explain model.onnx --shape images=8x3x224x224 --planner first_fit --json)";

inline constexpr const char* profile =
    R"(Times the model's operators and transfers on each backend. Inputs are made as for 'tenon bench'.
With --costs, the entries of that table are kept, so that one table can serve several models.

Examples:
  tenon profile model.onnx --backends opencl,cpu --output costs.json
  tenon profile other.onnx --backends opencl,cpu --costs costs.json --output costs.json
  tenon run model.onnx --input x.npy --backends opencl,cpu --scheduler heft --costs costs.json)";

inline constexpr const char* plugins =
    R"(The search goes through --plugin-path, TENON_PLUGIN_PATH, then the installed folder.
Of two plugins with one name, the first is used.

Examples:
  tenon plugins
  tenon plugins --plugin-path vendor/lib --json)";

}  // namespace tenon::cli::help
