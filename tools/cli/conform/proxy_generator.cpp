// The proxy's kernel generator. It queries each kernel's operands so that it can guard them.
#include "conform/proxy_call.hpp"

namespace tenon::cli::conform {
namespace {

struct Executable {
  void* inner = nullptr;
  Operands operands{};
};

struct Generator {
  static Generator& of(void* self) { return *static_cast<Generator*>(self); }

  Result<tenon_operand_needs> needs_of(const tenon_group* group, bool is_output,
                                       uint32_t index) const {
    const tenon_value* value = (is_output ? group->outputs : group->inputs)[index];
    tenon_operand_needs needs{sizeof needs, inner.default_space};
    if (!value) return needs;
    needs.alignment = (tenon_element_bits(value->type->element) + 7) / 8;
    const tenon_operand_query query{sizeof query, is_output ? 1U : 0U, index, group};
    if (inner.query_operand)
      TENON_TRY(detail::call(inner.query_operand, inner.self, &query, &needs));
    return needs;
  }

  Status query_operands(const tenon_group* group, Operands& operands) const {
    for (uint32_t i = 0; i < group->input_count; ++i) {
      TENON_TRY_ASSIGN(operands.inputs.emplace_back(), needs_of(group, false, i));
      operands.is_constant.push_back(group->inputs[i] && group->inputs[i]->data);
    }
    for (uint32_t i = 0; i < group->output_count; ++i) {
      TENON_TRY_ASSIGN(operands.outputs.emplace_back(), needs_of(group, true, i));
      if ((operands.outputs.back().flags & TENON_OPERAND_MAY_OVERWRITE_INPUT) != 0)
        Proxy::get().may_work_in_place = true;
    }
    return {};
  }

  Status specialize(void* kernel, const tenon_kernel_args* args, void** out) const {
    auto made = std::make_unique<Executable>();
    if (Proxy::get().mode.guards_operands) TENON_TRY(query_operands(args->group, made->operands));
    TENON_TRY(call_checked("specialize", inner.specialize, kernel, args, &made->inner));
    *out = made.release();
    return {};
  }

  Status run(const Executable& executable, const tenon_run_args* args) const {
    Proxy& proxy = Proxy::get();
    if (!proxy.mode.guards_operands) return call_checked("run", inner.run, executable.inner, args);
    TENON_TRY_ASSIGN(GuardedRun guarded, GuardedRun::prepare(*memory, executable.operands, *args,
                                                             proxy.mode.works_in_place));
    const tenon_run_args guarded_args = guarded.args();
    const Status started = call_checked("run", inner.run, executable.inner, &guarded_args);
    const Status ended = inner.wait ? call_checked("wait", inner.wait) : Status();
    TENON_TRY(started);
    TENON_TRY(ended);
    if (std::optional<Fault> fault = guarded.finish()) proxy.note(std::move(*fault));
    return {};
  }

  template <class Entry, class... Args>
  Status call_checked(const char* name, Entry entry, Args... args) const {
    const auto call = [&](auto... all) { return Call(name)(entry, inner.self, all...); };
    Status status = detail::call(call, args...);
    if (!status && status.error().message().empty())
      Proxy::get().note({"no message", concat("'", name, "' fails without saying why")});
    return status;
  }

  tenon_kernel_generator inner;
  const DeviceMemory* memory;
  tenon_kernel_generator outer = inner;
};

}  // namespace

const tenon_kernel_generator* wrap_generator(const tenon_kernel_generator* given,
                                             const DeviceMemory& memory) {
  using Table = tenon_kernel_generator;
  auto* generator = new Generator{read_table(given), &memory};
  Table& outer = generator->outer;
  outer.self = generator;
  outer.destroy = [](void* self) {
    const std::unique_ptr<Generator> owned(&Generator::of(self));
    if (owned->inner.destroy) Call("destroy")(owned->inner.destroy, owned->inner.self);
  };
  forward<Generator, &Table::claim, "claim">(outer);
  forward<Generator, &Table::query_operand, "query_operand">(outer);
  forward<Generator, &Table::create_kernel, "create_kernel">(outer);
  forward<Generator, &Table::destroy_kernel, "destroy_kernel">(outer);
  forward<Generator, &Table::wait, "wait">(outer);
  if (!outer.specialize || !outer.run) return &outer;  // The host will reject this table.
  outer.specialize = [](void* self, void* kernel, const tenon_kernel_args* args, void** out,
                        const tenon_sink* errors) {
    return detail::guard(errors, [&] { return Generator::of(self).specialize(kernel, args, out); });
  };
  outer.destroy_executable = [](void* self, void* executable) {
    const std::unique_ptr<Executable> owned(static_cast<Executable*>(executable));
    if (const Table& inner = Generator::of(self).inner; inner.destroy_executable)
      Call("destroy_executable")(inner.destroy_executable, inner.self, owned->inner);
  };
  outer.run = [](void* self, void* executable, const tenon_run_args* args,
                 const tenon_sink* errors) {
    return detail::guard(errors, [&] {
      return Generator::of(self).run(*static_cast<Executable*>(executable), args);
    });
  };
  return &outer;
}

}  // namespace tenon::cli::conform
