#include "train/step.hpp"

#include <algorithm>

namespace tenon::core::train {

Result<std::unique_ptr<Step>> Step::create(StepGraph graph, Compiler compiler) {
  auto step = std::make_unique<Step>();
  step->targets_ = std::move(graph.targets);
  step->input_roles_ = std::move(graph.inputs);
  step->output_roles_ = std::move(graph.outputs);
  std::map<Role, size_t> input_of;
  for (const GraphInput& input : graph.graph.inputs) {
    input_of[step->input_roles_[step->inputs_.size()]] = step->inputs_.size();
    step->inputs_.push_back({graph.graph.values[input.value].type});
  }
  step->results_.resize(step->output_roles_.size());
  for (size_t i = 0; i < step->results_.size(); ++i) {
    step->outputs_.push_back(&step->results_[i]);
    if (const auto found = input_of.find(step->output_roles_[i]); found != input_of.end())
      compiler.context.ports.overwritten_input[i] = found->second;
  }
  TRY_ASSIGN(Compiled compiled, compile(std::move(graph.graph), std::move(compiler)));
  step->runnable_ = std::move(compiled.runnable);
  TRY(step->runnable_->plan_ahead(step->inputs_));
  step->runnable_->outline(step->outline_);
  return step;
}

uint64_t Step::arena_bytes() const {
  std::map<ArenaId, uint64_t> largest;  // Stages run in sequence and reuse the arenas.
  for (const auto& part : outline_)
    if (const auto* engine = std::get_if<const Engine*>(&part); engine && (*engine)->last_plan())
      for (const auto& [id, arena] : (*engine)->last_plan()->memory().arenas)
        largest[id] = std::max(largest[id], arena.size);
  uint64_t sum = 0;
  for (const auto& [id, size] : largest) sum += size;
  return sum;
}

// Only a single-stage graph is planned to update its inputs in place. The outputs of a multi-stage
// graph are copied back after the run.
Result<> Step::run(const MemoryResolver& memory_of) {
  const bool writes_in_place = outline_.size() == 1;
  for (size_t i = 0; i < inputs_.size(); ++i) inputs_[i].bytes = memory_of(input_roles_[i]);
  for (size_t i = 0; writes_in_place && i < results_.size(); ++i)
    results_[i].borrow(memory_of(output_roles_[i]), &output_name_);
  TRY(runnable_->run(inputs_, outputs_));
  for (size_t i = 0; !writes_in_place && i < results_.size(); ++i)
    std::ranges::copy(results_[i].view().bytes, memory_of(output_roles_[i]).begin());
  return {};
}

}  // namespace tenon::core::train
