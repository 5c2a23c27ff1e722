"""The examples in the documentation, built against the installed headers as a new user would."""

import os
import re
import subprocess

import numpy as np

from language_models import model_folder, save_transformer
from onnx_models import save_text
from sdk_support import call, need_opencl


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)[1]


def compile_cpp(prefix, source, *flags):
    compiler = os.environ.get("CXX", "c++").split()
    call(*compiler, "-std=c++17", "-I", prefix / "include", source, *flags)


def build_application(prefix, page, main, folder, *libraries):
    (folder / "main.cpp").write_text(example(page, "cpp") + main)
    library = next(prefix.glob("lib*/**/libtenon.so")).parent
    flags = [f"-L{library}", f"-Wl,-rpath,{library}", *libraries, "-ltenon"]
    compile_cpp(prefix, folder / "main.cpp", *flags, "-o", folder / "main")
    return folder / "main"


def test_the_example_backend_builds_and_runs(tenon, prefix, repository, tmp_path):
    page = repository / "docs/guide/plugins.md"
    (tmp_path / "negate.cpp").write_text(example(page, "cpp"))
    (tmp_path / "negate.plugin.json").write_text(example(page, "json"))
    flags = ["-shared", "-fPIC", "-fvisibility=hidden", "-o", tmp_path / "libnegate.so"]
    compile_cpp(prefix, tmp_path / "negate.cpp", *flags)

    model = save_text(tmp_path, "g (float[2] x) => (float[2] y) { n = Neg(x) y = Relu(n) }")
    flags = ["--plugin-path", tmp_path, "--backends", "negate,cpu,reference"]
    placed = tenon.json("explain", model, *flags)["nodes"]
    assert [node["backend"] for node in placed] == ["negate", "cpu"]
    assert tenon.run(model, [np.float32([-2, 3])], *flags)[0].tolist() == [2, 0]


def test_the_example_application_agrees_with_the_command(tenon, prefix, repository, tmp_path):
    main = """
        #include <cstdio>
        int main(int, char** argv) {
          const auto scores = classify(argv[1], std::vector<float>(28 * 28, 0.5F));
          for (const float score : *scores) std::printf("%.9g\\n", score);
        }"""
    program = build_application(prefix, repository / "README.md", main, tmp_path)
    model = repository / "sdk/examples/fashion-mnist/model.onnx"
    printed = call(program, model)
    expected = tenon.run(model, [np.full((1, 1, 28, 28), 0.5, np.float32)])[0]
    np.testing.assert_array_equal(np.float32(printed.split()), expected[0])


def test_the_example_of_device_ports_chains_two_models(tenon, prefix, repository, tmp_path):
    need_opencl(tenon)
    main = """
        #include <cstdio>
        int main(int, char** argv) {
          const auto runtime = Runtime::create();
          const auto result = chain(*runtime, *Model::load(*runtime, argv[1]),
                                    *Model::load(*runtime, argv[2]), {1, -2, 3});
          if (!result) return std::puts(result.error().message().c_str()), 1;
          for (const float item : *result) std::printf("%g\\n", item);
        }"""
    program = build_application(prefix, repository / "docs/guide/executors.md", main, tmp_path)
    first = "g (float[1, 3] x) => (float[1, 3] features) { features = Relu(x) }"
    second = "g (float[1, 3] features) => (float[1, 3] y) { y = Neg(features) }"
    models = save_text(tmp_path, first), save_text(tmp_path, second, name="second.onnx")
    assert np.float32(call(program, *models).split()).tolist() == [-1, 0, -3]


def test_the_example_of_training_learns_its_batch(tenon, prefix, repository, tmp_path):
    main = """
        #include <cstdio>
        int main(int, char** argv) {
          std::vector<float> pixels(3 * 28 * 28);
          if (std::fread(pixels.data(), 4, pixels.size(), stdin) != pixels.size()) return 1;
          const Status status = tune(*Model::load(*Runtime::create(), argv[1]), pixels, {2, 0, 1});
          if (!status) return std::puts(status.error().message().c_str()), 1;
        }"""
    page = repository / "docs/guide/training.md"
    program = build_application(prefix, page, main, tmp_path, "-ltenon-train")
    pictures = np.float32([np.eye(28), np.ones((28, 28)), np.tri(28)])[:, None, None]
    model = repository / "sdk/examples/fashion-mnist/model.onnx"
    subprocess.run([program, model], input=pictures.tobytes(), cwd=tmp_path, check=True)
    scores = np.concatenate([tenon.run(tmp_path / "tuned.onnx", [it])[0] for it in pictures])
    assert scores.shape == (3, 3)
    assert scores.argmax(axis=1).tolist() == [2, 0, 1]


def test_the_example_of_a_language_model_agrees_with_the_command_and_decodes_without_allocating(
    tenon, prefix, repository, tmp_path
):
    main = """
        #include <atomic>
        #include <cstdlib>
        std::atomic<int> allocations;
        void* operator new(size_t size) { return ++allocations, std::malloc(size); }
        int main(int, char** argv) {
          const auto runtime = Runtime::create();
          if (!answer(*runtime, argv[1], "Why?")) return 1;
          auto generator = Generator::create(*runtime, argv[1]);
          if (!generator->start(TokenIds{1, 2, 3}, {0, true, 1.1, 0.8, 40, 0.9})) return 1;
          for (int step = -2; step < 100; ++step) {
            if (step == 0) allocations = 0;
            if (!generator->next()) return 1;
          }
          std::cout << "\\n" << allocations;
        }"""
    page = repository / "docs/guide/language-models.md"
    program = build_application(prefix, page, main, tmp_path, "-ltenon-generate")
    folder = save_transformer(model_folder(tmp_path)).parent
    reply = tenon.json("generate", folder, "--chat", "--prompt", "Why?", "--max-tokens", 50)["text"]
    assert subprocess.check_output([program, folder]).decode() == reply + "\n0"
