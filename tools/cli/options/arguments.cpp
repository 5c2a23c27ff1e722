#include "options/arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>

#include "options/flag_values.hpp"
#include "options/help.hpp"

namespace tenon::cli {
namespace {

class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() {
    column_width(32);
    label("SUBCOMMAND", "COMMAND");
    label("Positionals", "Arguments");
  }
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->nonpositional() && option->get_expected_min() > 0 ? " " + option->get_type_name()
                                                                     : "";
  }
  std::string make_option_usage(const CLI::Option* option) const override {
    return option->get_type_name();
  }
};

class Parser {
 public:
  Parser() {
    app_.formatter(std::make_shared<HelpFormatter>());
    app_.allow_extras()->require_subcommand(0, 1)->footer(help::overview);
    app_.set_help_flag("-h,--help", "Show this help");
    app_.set_version_flag("-V,--version", concat("tenon ", tenon_version()))
        ->description("Show the version");
    add_output_flags(app_);

    CLI::App& run = add_model_command("run", "Run a model once", help::run);
    add_value(run, "-o,--output-dir", "DIR", "Write the outputs there, as output_0.npy, ...",
              text_into(result_.output_dir));
    add_stream(run);
    add_trace(run);
    add_value(run, "--labels", "FILE", "Show the top classes; the file has one name a line",
              text_into(result_.flags.labels));
    add_value(run, "--top", "N", "How many classes to show [default: 5]",
              count_into(result_.flags.top, max_count));

    CLI::App& bench = add_model_command("bench", "Time a model", help::bench);
    add_stream(bench);
    add_trace(bench);
    add_value(bench, "--runs", "N", "How many runs to time [default: about a second's worth]",
              count_into(result_.runs, 100'000'000));

    CLI::App& explain = add_model_command(
        "explain", "Show each node's backend, and the memory plan", help::explain);
    add_value(explain, "--html", "FILE", "Also write a page that draws the graph and the memory",
              text_into(result_.output));
    explain.add_flag("--operators", result_.lists_operators,
                     "Print only the operators that need kernels, for -Doperators");

    CLI::App& profile =
        add_model_command("profile", "Measure a cost table for the heft scheduler", help::profile);
    add_value(profile, "-o,--output", "FILE", "Write the cost table there",
              text_into(result_.output));
    add_value(profile, "--runs", "N", "The most runs to time on each backend",
              count_into(result_.runs, 1'000'000));

    add_generate_command();
    add_tokenize_command();
    add_train_command();
    add_compare_command();

    CLI::App& bundle =
        add_model_command("bundle", "Write a self-contained folder for deployment", help::bundle);
    add_value(bundle, "-o,--output", "DIR", "A new or empty folder", text_into(result_.output_dir));
    add_value(bundle, "--with", "PLUGIN", "Add a plugin that the model does not use; repeatable",
              each_into(result_.extra_plugins));
    add_value(bundle, "--labels", "FILE", "The names of the classes, one a line",
              text_into(result_.flags.labels));

    CLI::App& plugins =
        add_command("plugins", "List the plugins found, and why any cannot be used", help::plugins);
    add_target(plugins, "CONFIG", "A config whose plugin_path and plugin_options apply")
        ->type_name("[CONFIG]");
    add_plugin_flags(plugins);
    add_output_flags(plugins);

    CLI::App& fresh =
        add_command("new-plugin", "Create a backend project from a template", help::new_plugin);
    add_target(fresh, "NAME", "What users will call it in --backends");
    add_value(fresh, "--lang", "L", "Its language: c, cpp (the default) or rust",
              text_into(result_.language));
    add_value(fresh, "-o,--output", "DIR", "A new or empty folder [default: NAME]",
              text_into(result_.output_dir));
    add_output_flags(fresh);

    add_conform_command();
  }

  Result<Invocation> parse(Strings arguments) {
    if (arguments.empty()) return invalid("a command is needed\n\n", trim(app_.help()));
    result_.arguments = arguments;
    if (arguments.front() == "help") {
      arguments.erase(arguments.begin());
      arguments.emplace_back("--help");
    }
    std::ranges::reverse(arguments);  // CLI11 takes them from the back.
    try {
      app_.parse(arguments);
    } catch (const CLI::CallForHelp&) {
      TENON_TRY(check_leftovers(app_));
      return Invocation{.text = app_.help()};
    } catch (const CLI::CallForVersion& version) {
      return Invocation{.text = concat(version.what(), '\n')};
    } catch (const CLI::ParseError& error) {
      return invalid(error.what());
    }
    TENON_TRY(check_leftovers(app_));
    if (app_.get_subcommands().empty()) return invalid("a command is needed: ", join(commands_));
    const CLI::App& command = *app_.get_subcommands().front();
    TENON_TRY(check_leftovers(command));
    result_.command = command.get_name();
    if (result_.command == "train") result_.flags.train = train_flags_;
    if (!result_.target && result_.command == "new-plugin")
      return invalid("a name is needed, as in 'tenon new-plugin my-npu'");
    if (!result_.target && result_.command == "conform")
      return invalid("a backend's name is needed, as in 'tenon conform cpu'");
    if (!result_.target && result_.command != "plugins")
      return invalid("a model or a config is needed, as in 'tenon ", command.get_name(),
                     result_.flags.train ? " config.json'" : " model.onnx'");
    return result_;
  }

 private:
  CLI::App& add_command(const char* name, const char* summary, const char* footer) {
    commands_.emplace_back(name);
    return *app_.add_subcommand(name, summary)->group("Commands")->footer(footer);
  }

  CLI::App& add_model_command(const char* name, const char* summary, const char* footer) {
    CLI::App& app = add_command(name, summary, footer);
    Settings& flags = result_.flags;
    add_target(app, "TARGET", "A model file, or a JSON config that names one");
    add_value(app, "--model", "FILE", "Use this model in place of the config's",
              text_into(flags.model));
    add_value(app, "-i,--input", "[NAME=]FILE",
              "An input; repeat it for more, named or in the model's order",
              list_into(flags.inputs, input_source));
    add_value(app, "--shape", "NAME=SHAPE",
              "Fix an input's shape, such as x=1x3x224x224; repeatable",
              list_into(flags.shapes, named_shape));
    add_value(app, "--feed", "OUTPUT=INPUT",
              "Feed an output to an input of the next run; repeatable",
              list_into(flags.feed, parse_feed));
    app.add_flag_function(
        "--quantize", [&flags](int64_t count) { flags.quantize = count > 0; },
        "Quantise floats that are given for a quantised input");
    add_value(app, "--signature", "NAME", "Which of the file's entry points to use",
              text_into(flags.signature));
    add_placement_flags(app);
    add_value(app, "--threads", "N", "How many threads [default: the cores this process may use]",
              count_into(flags.threads, max_threads));
    add_value(app, "--planner", "P", "Memory planner: best (the default), wic, first_fit or bump",
              text_into(flags.planner));
    add_value(app, "--executor", "E", "Executor: linear (the default), dataflow or parallel",
              text_into(flags.executor));
    add_value(app, "--limit", "NAME=N",
              "Limit nodes, nesting, tensor_bytes, folded_bytes or memory_bytes; repeatable",
              limit_into(flags.limits));
    add_value(app, "--time-limit", "MS", "Cancel a run, or constant folding, that takes longer",
              count_into(flags.time_limit_ms, max_count));
    add_plugin_flags(app);
    add_output_flags(app);
    return app;
  }

  void add_tolerance_flags(CLI::App& app) {
    add_value(app, "--tolerance", "SHARE", "Relative error allowed for floats [default: 1e-4]",
              non_negative_into(result_.tolerance));
    add_value(app, "--steps", "N", "Error allowed, in quantisation steps [default: 1]",
              count_into(result_.steps, 65535, 0));
  }

  void add_compare_command() {
    CLI::App& app =
        add_model_command("compare", "Find the first node on which backends differ", help::compare);
    add_value(app, "--against", "A,B", "The backends to compare with [default: reference]",
              backends_into(result_.against));
    add_tolerance_flags(app);
    add_stream(app);
  }

  void add_conform_command() {
    CLI::App& app =
        add_command("conform", "Test a backend's results and its use of the ABI", help::conform);
    add_target(app, "NAME", "The backend");
    add_value(app, "--op", "OP", "Only this operator's cases, or 'patterns'; repeatable",
              each_into(result_.operators));
    add_value(app, "--case", "CASE", "Run this case instead of the built-in ones; repeatable",
              each_into(result_.cases));
    add_value(app, "--check", "NAME", "Only this check, such as values or leaks",
              text_into(result_.check));
    add_tolerance_flags(app);
    add_value(app, "--timeout", "SECONDS", "Treat a case that takes longer as hung [default: 60]",
              count_into(result_.timeout, 86400));
    add_value(app, "--junit", "FILE", "Also write the results as JUnit XML",
              text_into(result_.output));
    add_value(app, "--threads", "N", "How many threads [default: 2]",
              count_into(result_.flags.threads, max_threads));
    add_plugin_flags(app);
    add_output_flags(app);
  }

  void add_generate_command() {
    CLI::App& app =
        add_model_command("generate", "Continue a prompt with a language model", help::generate);
    app.get_option("TARGET")->description("A GGUF file, or an ONNX language model or its folder");
    for (const char* name : {"--input", "--shape", "--feed", "--quantize", "--signature"})
      app.remove_option(app.get_option(name));
    GenerateFlags& flags = result_.generate;
    add_value(app, "-p,--prompt", "TEXT", "The text to continue, or with --chat the user's message",
              text_into(flags.text));
    add_value(app, "--prompt-file", "FILE", "Read the prompt there", text_into(flags.text_file));
    add_value(app, "--prompt-ids", "FILE", "Take the prompt's ids from a .npy file, as they are",
              text_into(flags.ids_file));
    app.add_flag("--chat", flags.chat, "Apply the chat template; with no prompt, converse");
    add_value(app, "--system", "TEXT", "A chat's system message", text_into(flags.system));
    add_value(app, "--chat-variables", "JSON", "Further variables for the chat template",
              text_into(flags.chat_variables));
    add_value(app, "--max-tokens", "N", "The most tokens to generate [default: 1024]",
              count_into(flags.max_tokens, max_count, 0));
    add_value(app, "--context-length", "N",
              "The most tokens that the model reads [default: its own limit]",
              count_into(flags.context_length, max_count));
    app.add_flag("--ignore-eos", flags.ignore_eos, "Go on after a stop token");
    add_value(app, "--temperature", "T", "Above 0, sample the tokens [default: 0, greedy]",
              non_negative_into(flags.temperature));
    add_value(app, "--top-k", "K", "Sample from the K likeliest tokens [default: 0, all]",
              count_into(flags.top_k, max_count, 0));
    add_value(app, "--top-p", "P", "Sample from the likeliest tokens that sum to P [default: 1]",
              non_negative_into(flags.top_p));
    add_value(app, "--repetition-penalty", "R",
              "Above 1, discourage the tokens so far [default: 1]",
              non_negative_into(flags.repetition_penalty));
    add_value(app, "--seed", "S", "The seed for sampling [default: random]", seed_into(flags.seed));
  }

  void add_tokenize_command() {
    CLI::App& app = add_command("tokenize", "Print the token ids of a text", help::tokenize);
    add_target(app, "TARGET", "A language model, as for 'generate', or a tokenizer.json");
    add_value(app, "--text", "TEXT", "The text", text_into(result_.generate.text));
    add_value(app, "--text-file", "FILE", "Read the text there",
              text_into(result_.generate.text_file));
    add_plugin_flags(app);
    add_output_flags(app);
  }

  void add_train_command() {
    CLI::App& app = add_model_command("train", "Fine-tune a model, as a config says", help::train);
    for (const char* name : {"--feed", "--quantize", "--time-limit"})
      app.remove_option(app.get_option(name));
    TrainSettings& flags = train_flags_;
    app.add_flag("--resume", result_.resume, "Continue from the checkpoint");
    add_value(app, "--target", "FILE", "The labels or values to learn; repeat it for more outputs",
              list_into(flags.data.targets, std::identity()));
    add_value(app, "--epochs", "N", "Total epochs, including resumed ones [default: 1]",
              count_into(flags.epochs, max_count, 0));
    add_value(app, "--batch-size", "N", "Samples in a step [default: 32]",
              count_into(flags.batch_size, max_count));
    add_value(app, "--learning-rate", "RATE", "The optimiser's learning rate [default: 0.001]",
              learning_rate_into(flags.optimizer));
    add_value(app, "--checkpoint", "FILE", "Save there after each epoch, and on Ctrl-C",
              text_into(flags.checkpoint));
    add_value(app, "--export", "FILE", "Write the trained model there, in its own format",
              text_into(flags.export_path));
    add_trace(app);
  }

  void add_placement_flags(CLI::App& app) {
    Settings& flags = result_.flags;
    add_value(app, "--backends", "A,B", "In order of preference [default: cpu,reference]",
              backends_into(flags.backends));
    add_value(app, "--place-op", "OP=BACKEND", "Prefer a backend for an operator; repeatable",
              list_into(flags.operator_rules, placement_rule<&PlacementRule::op>));
    add_value(app, "--place-node", "PATTERN=BACKEND",
              "Prefer a backend for nodes such as 'head/*'; repeatable",
              list_into(flags.node_rules, placement_rule<&PlacementRule::nodes>));
    app.add_flag_function(
        "--strict", [&flags](int64_t count) { flags.strict = count > 0; },
        "Fail if a node would fall back from its first backend");
    add_value(app, "--scheduler", "S", "Scheduler: ordered (the default), or heft with --costs",
              text_into(flags.scheduler));
    add_value(app, "--costs", "FILE", "A cost table from 'tenon profile'", text_into(flags.costs));
  }

  /// Adds the positional argument. The usage line shows its CLI11 type name.
  CLI::Option* add_target(CLI::App& app, const char* name, const char* summary) {
    const auto take = [this](const CLI::results_t& values) {
      result_.target = values.front();
      return true;
    };
    return app.add_option(name, take, summary)->type_name(name);
  }

  void add_stream(CLI::App& app) {
    app.add_flag("--stream", result_.flags.stream,
                 "Run once per slice of the inputs' first axis, keeping state");
  }

  void add_trace(CLI::App& app) {
    add_value(app, "--trace", "FILE", "Write a run's timeline as a Chrome trace, for Perfetto",
              text_into(result_.trace));
  }

  void add_plugin_flags(CLI::App& app) {
    add_value(app, "--plugin-path", "DIR", "Look there for plugins first; repeatable",
              list_into(result_.flags.plugin_path, std::identity()));
    add_value(app, "--plugin-option", "P.NAME=VALUE",
              "Set a plugin's option, such as opencl.device=1; repeatable",
              plugin_option_into(result_.flags.plugin_options));
  }

  void add_output_flags(CLI::App& app) {
    app.add_flag("--json", result_.json, "Print one JSON object, also on failure");
    app.add_flag("-v,--verbose", result_.verbose, "Show the library's log");
  }

  /// Adds a repeatable flag that takes one value. `read` is called for each value, in order.
  /// Only a TEXT may be empty.
  static void add_value(CLI::App& app, std::string_view names, const char* value_name,
                        const char* summary, Reader read) {
    const std::string flag(names.substr(names.find("--")));
    const bool may_be_empty = std::string_view(value_name) == "TEXT";
    const auto read_all = [flag, may_be_empty,
                           read = std::move(read)](const CLI::results_t& values) {
      for (const std::string& value : values) {
        const Status status =
            value.empty() && !may_be_empty ? invalid("the value is empty") : read(value);
        if (!status) throw CLI::ValidationError(flag, status.error().message());
      }
      return true;
    };
    app.add_option(std::string(names), read_all, summary)->type_name(value_name)->take_all();
  }

  /// Reports the arguments that CLI11 did not recognise, with a spelling suggestion.
  Status check_leftovers(const CLI::App& app) const {
    Strings words = app.remaining();
    std::erase(words, "--");
    if (words.empty()) return {};
    const std::string& word = words.front();
    if (word.starts_with('-')) {
      Strings flags;
      for (const CLI::Option* option : app.get_options())
        for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
      const std::string flag = word.substr(0, word.find('='));
      return invalid("'", &app == &app_ ? "" : "tenon ", app.get_name(), "' has no flag '", flag,
                     "'; ", suggest(flag, flags, "flags"));
    }
    if (&app == &app_)
      return invalid("unknown command '", word, "'; ", suggest(word, commands_, "commands"));
    return invalid("unexpected argument '", word, "' after the target '",
                   result_.target.value_or(""), "'",
                   app.get_option_no_throw("--input") ? "; each input needs its own --input" : "");
  }

  CLI::App app_{"Runs neural networks from ONNX, TFLite, circle and GGUF files", "tenon"};
  Strings commands_;
  TrainSettings train_flags_;
  Invocation result_;
};

}  // namespace

Result<Invocation> parse_arguments(Strings arguments) {
  return Parser().parse(std::move(arguments));
}

}  // namespace tenon::cli
