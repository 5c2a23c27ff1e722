#include <map>

#include "base/console.hpp"
#include "commands/commands.hpp"
#include "reports/json.hpp"
#include "tensors/difference.hpp"
#include "workload/workload.hpp"

namespace tenon::cli {
namespace {

struct Finding {
  std::string node;
  std::string op;
  std::string backend;
  Difference difference;

  std::string place() const { return concat("node '", node, "' (", op, " on ", backend, ')'); }
};

Result<TensorView> view_of(const tenon_host_tensor* tensor) {
  return TensorView::of(OutputView(tensor));
}

/// Accumulates the kernel outputs that the library reports through tenon_checker.
struct Comparison {
  void add(const tenon_checked_output& output) {
    const bool is_quantized = output.found->type->quantization != nullptr;
    // A one-step rounding difference can grow inside a fused group, and is not a bug.
    if (is_of_whole_regions && is_quantized) return;
    Finding finding{output.node, output.detail, output.backend};
    if (!output.expected) {
      std::string reason = output.reason;
      std::ranges::replace(reason, '\n', ' ');
      unchecked.emplace(finding.place(), std::move(reason));
      return;
    }
    ++count;
    finding.difference =
        difference(*view_of(output.found), *view_of(output.expected), is_quantized, tolerance);
    if (finding.difference.is_too_large() && differing++ == 0) first = finding;
    std::optional<Finding>& largest = is_quantized ? largest_in_steps : largest_relative;
    if (!largest || finding.difference.error > largest->difference.error) largest = finding;
  }

  Tolerance tolerance;
  bool is_of_whole_regions = false;
  size_t count = 0;
  size_t differing = 0;
  std::optional<Finding> first{};
  std::optional<Finding> largest_relative{};
  std::optional<Finding> largest_in_steps{};
  std::map<std::string, std::string> unchecked{};  ///< The reason for each node.
};

struct Pass {
  Comparison comparison;
  std::string plan;
  Strings notes;
};

Result<Pass> run_checked(const Invocation& invocation, const Settings& settings,
                         const Strings& against, Comparison comparison) {
  const std::vector<const char*> names = detail::c_strings(against);
  const tenon_checker checker{sizeof checker,
                              detail::count_of(names),
                              names.data(),
                              comparison.is_of_whole_regions ? 0U : 1U,
                              &comparison,
                              [](void* self, const tenon_checked_output* output) {
                                static_cast<Comparison*>(self)->add(*output);
                              }};
  TENON_TRY_ASSIGN(Workload workload, Workload::prepare(settings, invocation.verbose,
                                                        MissingInputs::generate, &checker));
  // A mismatch can make a later node fail. In that case, report the mismatch.
  if (const Status ran = workload.run(); !ran && !comparison.first) return ran.error();
  TENON_TRY_ASSIGN(std::string plan, workload.plan());
  workload.note_seeded_inputs("compared");
  add_fallback_note(plan, workload.notes);
  return Pass{std::move(comparison), std::move(plan), std::move(workload.notes)};
}

// Whether an ordinary run fuses nodes that `split_plan` ran as separate kernels.
Result<bool> has_regions(const Settings& settings, const std::string& split_plan) {
  TENON_TRY_ASSIGN(Workload workload, Workload::prepare(settings, false, MissingInputs::generate));
  TENON_TRY_ASSIGN(const std::string plan, workload.plan());
  const auto groups = [](const std::string& text) {
    std::vector<Json> found;
    const Json report = Json::parse(text);
    for (const Json& node : report.at("nodes")) found.push_back(node.at("group"));
    return found;
  };
  return groups(plan) != groups(split_plan);
}

// Fails if the backend under test was assigned no node, as agreement would then mean nothing.
Status check_first_backend_ran(const Settings& settings, const std::string& plan) {
  if (!settings.backends || settings.backends->empty()) return {};
  const std::string& first = settings.backends->front();
  const Json report = Json::parse(plan);
  for (const Json& node : report.at("nodes"))
    if (text_at(node, "backend") == first) return {};
  return unsupported("backend '", first, "' runs no node of this model; 'tenon explain' says why");
}

Json finding_json(const std::optional<Finding>& finding) {
  if (!finding) return {};
  const Difference& difference = finding->difference;
  return {{"node", finding->node},         {"op", finding->op},
          {"backend", finding->backend},   {"error", difference.error},
          {"allowed", difference.allowed}, {"unit", difference.is_in_steps ? "steps" : "relative"},
          {"detail", difference.text}};
}

std::string comparison_json(const Comparison& comparison, const Strings& against) {
  Json unchecked = Json::array();
  for (const auto& [place, reason] : comparison.unchecked)
    unchecked.push_back(concat(place, ": ", reason));
  return json_text({{"against", against},
                    {"tolerance", comparison.tolerance.relative},
                    {"steps", comparison.tolerance.steps},
                    {"compared", comparison.count},
                    {"differing", comparison.differing},
                    {"first", finding_json(comparison.first)},
                    {"largest_relative", finding_json(comparison.largest_relative)},
                    {"largest_in_steps", finding_json(comparison.largest_in_steps)},
                    {"unchecked", unchecked}});
}

std::string comparison_text(const Comparison& comparison, const Strings& against) {
  const std::string allowed =
      concat("a relative error of ", with_digits(comparison.tolerance.relative, 3), ", or ",
             counted(comparison.tolerance.steps, "quantisation step"));
  std::string text;
  if (const auto& first = comparison.first) {
    text = concat("The first to differ from ", join(against), " is ", printable(first->place()),
                  ":\n  ", first->difference.text, '\n', comparison.differing, " of ",
                  counted(comparison.count, "output"), " differ by more than ", allowed, ".\n");
  } else {
    text = concat("The kernels agree with ", join(against), " on ",
                  counted(comparison.count, "output"), ", within ", allowed, ".\n");
    for (const auto& largest : {comparison.largest_relative, comparison.largest_in_steps})
      if (largest && largest->difference.error > 0)
        text += concat("  Furthest: ", printable(largest->place()), ": ", largest->difference.text,
                       '\n');
  }
  for (const auto& [place, reason] : comparison.unchecked)
    text += concat("Not compared: ", printable(place), ": ", printable(reason), '\n');
  return text;
}

}  // namespace

Result<Verdict> compare(const Invocation& invocation) {
  TENON_TRY_ASSIGN(const Settings settings, settings_for(*invocation.target, invocation.flags));
  const Strings against = invocation.against.value_or(Strings{"reference"});
  const Tolerance tolerance{invocation.tolerance.value_or(Tolerance().relative),
                            invocation.steps.value_or(Tolerance().steps)};
  TENON_TRY_ASSIGN(Pass pass, run_checked(invocation, settings, against, {tolerance}));
  if (!pass.comparison.first) {
    TENON_TRY(check_first_backend_ran(settings, pass.plan));
    // Some bugs appear only when a backend compiles a group of nodes as one kernel.
    TENON_TRY_ASSIGN(const bool is_needed, has_regions(settings, pass.plan));
    if (is_needed) {
      TENON_TRY_ASSIGN(Pass whole, run_checked(invocation, settings, against, {tolerance, true}));
      if (whole.comparison.first) pass = std::move(whole);
    }
  }
  const Comparison& comparison = pass.comparison;
  if (comparison.count == 0 && !comparison.unchecked.empty())
    return unsupported("no node can be compared with ", join(against), ": ",
                       comparison.unchecked.begin()->second);
  for (const std::string& note : pass.notes) print_note(note);
  return Verdict{
      invocation.json ? comparison_json(comparison, against) : comparison_text(comparison, against),
      !comparison.first};
}

}  // namespace tenon::cli
