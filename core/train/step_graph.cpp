#include "train/step_graph.hpp"

#include <algorithm>

#include "ops/infer_node.hpp"
#include "train/batch_graph.hpp"
#include "train/loss.hpp"

namespace tenon::core::train {
namespace {

class StepBuilder {
 public:
  StepBuilder(const TrainableModel& model, const TrainerOptions& options)
      : model_(&model), options_(&options) {}

  Result<StepGraph> run(Work work, std::span<const TensorType> data, const Evaluator& evaluate) && {
    if (work == Work::update) {
      for (size_t i = 0; i < model_->parameters.size(); ++i) {
        parameters_.push_back(input_like(i, {Role::parameter, i}, ""));
        gradients_.push_back(input_like(i, {Role::accumulator, i}, "/gradient"));
      }
      loss_ = builder_.scalar(0);
    } else {
      TRY(add_forward(data, work != Work::evaluate, evaluate));
      TRY(add_loss(data.subspan(model_->input_count()), work != Work::evaluate));
    }
    if (work == Work::step || work == Work::accumulate) TRY(add_backward());
    if (work == Work::accumulate) TRY(add_accumulation());
    if (work == Work::step || work == Work::update) TRY(add_update());
    step_.graph = std::move(builder_).finish();
    return std::move(step_);
  }

 private:
  ValueId input(Role role, std::string name, TensorType type = {TENON_FLOAT32}) {
    step_.inputs.push_back(role);
    return builder_.add_argument(std::move(name), std::move(type));
  }
  ValueId input_like(size_t parameter, Role role, const std::string& suffix) {
    const Parameter& like = model_->parameters[parameter];
    return input(role, like.name + suffix, like.type);
  }
  Result<> output(Role role, ValueId value) {
    step_.outputs.push_back(role);
    return builder_.add_output(value, "");
  }
  Result<> add_to(ValueId& sum, ValueId term) {
    TRY_ASSIGN(sum, sum && term ? builder_.apply({Operator::onnx("Add"), {sum, term}})
                                : Result<ValueId>(sum ? sum : term));
    return {};
  }
  // Continues building on `graph`. Its outputs are removed and become the predictions.
  void resume(Graph graph) {
    predictions_ = std::exchange(graph.outputs, {});
    builder_ = GraphBuilder(infer_node, std::move(graph));
  }

  Result<> add_forward(std::span<const TensorType> data, bool differentiates,
                       const Evaluator& evaluate) {
    const size_t input_count = model_->input_count();
    TRY_ASSIGN(Graph graph, graph_for_batch(*model_, data.first(input_count), evaluate));
    resume(std::move(graph));
    builder_.derive_from(Origin{"loss", "Loss"});
    for (size_t i = 0; i < predictions_.size(); ++i) {
      GraphOutput& prediction = predictions_[i];
      const auto class_axis =
          model_->class_axes.empty() ? std::nullopt : std::optional(model_->class_axes[i]);
      TRY_ASSIGN(
          const LossTerm term,
          with_context(LossTerm::prepare(builder_, prediction, data[input_count + i], class_axis),
                       "output '{}'", prediction.name));
      terms_.push_back(term);
      TRY(builder_.add_output(prediction.value, prediction.name));
    }
    graph = std::move(builder_).finish();
    if (differentiates) {
      TRY_ASSIGN(graph, make_differentiable(graph, input_count, evaluate));
    }
    for (size_t i = 0; i < graph.inputs.size(); ++i) {
      step_.inputs.push_back(i < input_count ? Role{Role::data, i}
                                             : Role{Role::parameter, i - input_count});
      if (i >= input_count) parameters_.push_back(graph.inputs[i].value);
    }
    resume(std::move(graph));
    return {};
  }

  Result<> add_loss(std::span<const TensorType> targets, bool with_gradient) {
    const ValueId weight = input({Role::scalar, scalar::sample_weight}, "sample_weight");
    ValueId correct;
    for (size_t i = 0; i < targets.size(); ++i) {
      const auto& [prediction, name] = predictions_[i];
      const ValueId target =
          input({Role::data, model_->input_count() + i}, name + "/target", targets[i]);
      builder_.derive_from(Origin{"loss", "Loss"});
      TRY_ASSIGN(const auto values, terms_[i].add(builder_, {prediction, target, weight},
                                                  options_->averages, with_gradient));
      TRY(add_to(loss_, values.loss));
      TRY(add_to(correct, values.correct));
      seeds_.push_back(values.seed);
      step_.targets.push_back(terms_[i].target_info());
    }
    TRY(output({Role::scalar, scalar::loss}, loss_));
    return correct ? output({Role::scalar, scalar::correct}, correct) : Result<>();
  }

  Result<> add_backward() {
    TRY_ASSIGN(gradients_, add_gradients(builder_, seeds_, parameters_));
    if (std::ranges::count(gradients_, ValueId()) == std::ssize(gradients_))
      return invalid("no gradient reaches any of the parameters that are to be trained");
    for (size_t i = 0; i < gradients_.size(); ++i) {
      if (gradients_[i]) continue;
      const ValueId shape = builder_.integers(model_->parameters[i].type.dims);
      TRY_ASSIGN(gradients_[i],
                 builder_.apply({Operator::onnx("Expand"), {builder_.scalar(0), shape}}));
    }
    return {};
  }

  Result<> add_accumulation() {
    for (size_t i = 0; i < gradients_.size(); ++i) {
      builder_.derive_from(Origin{model_->parameters[i].name, "Add", Phase::gradient_sum});
      ValueId sum = input_like(i, {Role::accumulator, i}, "/gradient");
      TRY(add_to(sum, gradients_[i]));
      TRY(output({Role::accumulator, i}, sum));
    }
    return {};
  }

  // Every update depends on GradientScale, which depends on the loss and all gradients. So an
  // update runs after every reader of its parameter and can be in place, and all updates are
  // skipped if any of those values is not finite.
  Result<> add_update() {
    const Optimizer& optimizer = options_->optimizer;
    builder_.derive_from(Origin{"optimizer", optimizer.op.name, Phase::update});
    Node scale_node{
        Operator::tenon("GradientScale"), gradients_, {{"clip_norm", optimizer.clip_norm}}};
    scale_node.inputs.insert(scale_node.inputs.begin(), loss_);
    scale_node.name = "gradient_scale";
    TRY_ASSIGN(const ValueId scale, builder_.apply(std::move(scale_node)));
    TRY(output({Role::scalar, scalar::scale}, scale));
    std::vector<ValueId> scalars{scale,
                                 input({Role::scalar, scalar::learning_rate}, "learning_rate")};
    if (optimizer.reads_step_count)
      scalars.push_back(input({Role::scalar, scalar::step_number}, "step_number"));

    for (size_t i = 0; i < parameters_.size(); ++i) {
      Node node{optimizer.op,
                {parameters_[i], gradients_[i]},
                optimizer.attributes,
                model_->parameters[i].name + "/update"};
      node.inputs.insert(node.inputs.end(), scalars.begin(), scalars.end());
      std::vector<Role> roles{{Role::parameter, i}};
      for (const std::string& part : optimizer.state) {
        roles.push_back({Role::state, i * optimizer.state.size() + roles.size() - 1});
        node.inputs.push_back(input_like(i, roles.back(), "/" + part));
      }
      const std::vector<NewOutput> results(roles.size(), Value{.type = TensorType::unknown()});
      TRY_ASSIGN(const auto updated, builder_.add_node(std::move(node), results));
      for (size_t k = 0; k < roles.size(); ++k) TRY(output(roles[k], updated[k]));
    }
    return {};
  }

  const TrainableModel* model_;
  const TrainerOptions* options_;
  GraphBuilder builder_{infer_node};
  StepGraph step_;
  std::vector<GraphOutput> predictions_;
  std::vector<LossTerm> terms_;
  std::vector<Seed> seeds_;
  std::vector<ValueId> parameters_;
  std::vector<ValueId> gradients_;
  ValueId loss_;
};

}  // namespace

Result<StepGraph> StepGraph::create(const TrainableModel& model, const TrainerOptions& options,
                                    Work work, std::span<const TensorType> data,
                                    const Evaluator& evaluate) {
  return StepBuilder(model, options).run(work, data, evaluate);
}

}  // namespace tenon::core::train
