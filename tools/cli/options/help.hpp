// What --help prints after the flags.
#pragma once

namespace tenon::cli::help {

inline constexpr const char* overview = R"(Examples:
  tenon run model.onnx --input x.npy --output-dir out
  tenon run classifier.json --input photo.jpg
  tenon bench model.tflite --threads 2
  tenon explain model.onnx --backends opencl,cpu --html plan.html
  tenon profile model.onnx --backends opencl,cpu --output costs.json
  tenon generate model.gguf --chat --prompt "Why is the sky blue?"
  tenon train tune.json --export tuned.onnx
  tenon bundle classifier.json --output deploy
  tenon conform my-npu

'tenon COMMAND --help' shows a command's flags.
Exit status: 0 done; 1 a check failed; 2 bad arguments, config, model or input;
3 a plugin, memory or a write failed.)";

inline constexpr const char* run =
    R"(An input is a .npy file, an ONNX .pb tensor, a picture (PNG, JPEG, WebP, BMP) or raw bytes.
A config also says how pictures are resized and normalised. A flag replaces the config's value.

Examples:
  tenon run model.onnx --input x.npy --output-dir out
  tenon run model.onnx --input ids=ids.npy --input mask=mask.npy
  tenon run model.tflite --input photo.jpg --labels labels.txt --top 3
  tenon run vad.onnx --stream --input frames.npy --feed state_out=state
  tenon run classifier.json --input photo.jpg --json)";

inline constexpr const char* bench =
    R"(Missing inputs are generated from a fixed seed, with each dynamic dimension set to 1.
Each run starts from fresh state. With --stream, a run is a whole stream.
Per-kernel times and the trace come from extra runs, which the overall times leave out.
For a language model, a run is a prompt of 128 tokens and 32 steps of decoding.

Examples:
  tenon bench model.onnx
  tenon bench model.onnx --shape images=8x3x224x224 --threads 4 --runs 50
  tenon bench model.onnx --backends opencl,cpu --executor parallel --trace trace.json
  tenon bench model.tflite --backends reference --json)";

inline constexpr const char* explain =
    R"(Each dynamic dimension is set to 1, unless --shape or --input gives its size.
The model is run once only if some of its shapes depend on its data.
For a config with a 'train' key, the plan is that of a training step.
For a language model, it is that of decoding one token.

Examples:
  tenon explain model.onnx
  tenon explain model.onnx --backends opencl,cpu --place-op Softmax=cpu --html plan.html
  tenon explain model.onnx --shape images=8x3x224x224 --planner first_fit --json)";

inline constexpr const char* profile =
    R"(Times the model's operators and transfers on each backend.
Missing inputs are generated, as in 'tenon bench'.
With --costs, the entries of that table are kept, so that one table can serve several models.

Examples:
  tenon profile model.onnx --backends opencl,cpu --output costs.json
  tenon profile other.onnx --backends opencl,cpu --costs costs.json --output costs.json
  tenon run model.onnx --input x.npy --backends opencl,cpu --scheduler heft --costs costs.json)";

inline constexpr const char* generate =
    R"(The tokenizer, the chat template and the stop tokens come from the model's files.
In a folder of several models, the smallest that the backends take is run.
With --chat and no prompt, each line of standard input is a message, until Ctrl-D.

Examples:
  tenon generate model.gguf --chat --prompt "Why is the sky blue?"
  tenon generate SmolLM2-135M-Instruct --chat --system "Answer in one sentence."
  tenon generate gpt2/model.onnx --prompt "Once upon a time" --temperature 0.8 --top-p 0.9 --seed 1)";

inline constexpr const char* tokenize =
    R"(No special tokens are added. Those that the text spells out become their ids.

Examples:
  tenon tokenize model.gguf --text "Hello, world"
  tenon tokenize SmolLM2-135M-Instruct --text-file story.txt --json)";

inline constexpr const char* train =
    R"(The config's 'train' key names the data, the loss, the optimiser and what is trained:
  {"model": "net.onnx",
   "train": {"inputs": ["x.npy"], "targets": ["y.npy"], "epochs": 5, "export": "tuned.onnx",
             "optimizer": {"name": "adam", "learning_rate": 0.001}, "checkpoint": "net.ckpt"}}
Data is a .npy file, FILE.npz:ARRAY, an IDX file (also gzipped), or a folder of pictures with a
sub-folder for each class. A flag replaces the config's value.
Ctrl-C saves the checkpoint and exits with status 130.

Examples:
  tenon train tune.json
  tenon train tune.json --resume --epochs 10
  tenon train tune.json --input photos --export tuned.onnx
  tenon train model.circle --input x.npy --target y.npy --export tuned.circle)";

inline constexpr const char* compare =
    R"(Reruns each kernel on the --against backends with the same inputs, so errors cannot add up.
Missing inputs are generated, as in 'tenon bench'. The exit status is 1 if a node differs.

Examples:
  tenon compare model.onnx --backends my-npu,cpu,reference --against reference
  tenon compare model.tflite --input x.npy --against reference --steps 0)";

inline constexpr const char* bundle =
    R"(The folder holds the command, the library, the plugins in use, the model, the third-party
notices, and tenon.json, which pins each plugin. It runs on machines of the same architecture with
compatible C and C++ runtimes. Flags other than --input are saved in tenon.json.

Examples:
  tenon bundle classifier.json --output deploy
  tenon bundle model.onnx --with opencl --output deploy
  deploy/bin/tenon run deploy/tenon.json --input photo.jpg)";

inline constexpr const char* conform =
    R"(Offers the backend thousands of small graphs, and checks its results against 'reference'.
Each failure comes with a command that reproduces it. The exit status is 1 if any check fails.

Examples:
  tenon conform my-npu
  tenon conform my-npu --plugin-path build --op Conv --junit report.xml
  tenon conform my-npu --case 'float32 Add x[2,3] x[3] | Relu %')";

inline constexpr const char* plugins =
    R"(The search goes through --plugin-path, TENON_PLUGIN_PATH, then the installed folder.
Of two plugins with one name, the first is used.

Examples:
  tenon plugins
  tenon plugins --plugin-path vendor/lib --json)";

inline constexpr const char* new_plugin =
    R"(The backend runs Add, Neg and Relu. Meson builds it against an installed tenon.

Examples:
  tenon new-plugin my-npu
  tenon new-plugin my-npu --lang rust --output backends/npu)";

}  // namespace tenon::cli::help
