// MatMul and Gemm.
#include "epilogue.hpp"
#include "gemm.hpp"

namespace tenon::cpu {
namespace {

bool is_b_transposed(Node node) { return node.integer("transB") != 0; }

int64_t columns_of(Node node) {
  const DimsView dims = node.input(1).dims();
  return is_b_transposed(node) ? dims[0] : dims.back();
}

const char* objection(Node node) {
  if (node.input(1).rank() < 2) return "its kernel does not multiply by a vector";
  if (node.integer("transA") != 0) return "its kernel does not transpose A";
  if (node.input(2) && !is_channel_constant(node.input(2), columns_of(node)))
    return "its kernel needs C to be a constant that is the same for every row";
  return nullptr;
}

Fusions fusions(Node node) {
  return {
      .channel_steps = columns_of(node) != TENON_OPEN_DIM, .residual = true, .activation = true};
}

PanelPacker packer_for(const Request& request) {
  const Node node = request.head();
  const DimsView dims = node.input(1).dims();
  const int64_t depth = is_b_transposed(node) ? dims[1] : dims[dims.size() - 2];
  const int64_t columns = columns_of(node);
  return {offsets_of(Dims{depth}, Dims{is_b_transposed(node) ? 1 : columns}),
          static_cast<size_t>(is_b_transposed(node) ? depth : 1), static_cast<size_t>(columns),
          request.machine.simd->panel_width};
}

ChannelMap map_for(const Request& request) {
  const Node node = request.head();
  const auto channels = static_cast<size_t>(columns_of(node));
  if (node.is("MatMul")) return {request.pattern, channels, Value()};
  return {request.pattern, channels, node.input(2), node.real("alpha"), node.real("beta")};
}

// Packs a stack of right-hand matrices.
void pack_all(const Machine& machine, const PanelPacker& packer, const ChannelMap& map,
              size_t count, const std::byte* matrices, float* panels) {
  const size_t matrix_bytes = packer.depth_offsets.size() * packer.columns * sizeof(float);
  machine.for_ranges(
      count * packer.panel_count(), packer.panel_size(), [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
          const size_t matrix = i / packer.panel_count();
          packer.pack(i % packer.panel_count(), matrices + matrix * matrix_bytes, map.scale.data(),
                      map.shift.data(), panels + matrix * packer.size());
        }
      });
}

DimsView stack_of(Value matrices) {
  return matrices.dims().first(std::max<size_t>(matrices.rank(), 2) - 2);
}

Gemm gemm_for(const Request& request, const PanelPacker& packer, Activation activation) {
  const Value a = request.head().input(0);
  const Value b = request.head().input(1);
  const Value out = request.head().output();
  const size_t depth = packer.depth_offsets.size();
  // With one right-hand matrix, all of the left stack is one tall matrix.
  size_t rows = out.type().count() / packer.columns;
  std::vector<ProductOffsets> products(1);
  if (element_count(stack_of(b)) > 1) {
    const DimsView stack = a.rank() == 1 ? stack_of(b) : stack_of(out);
    const auto of_a = offsets_of(stack, broadcast_strides(stack_of(a), stack.size()));
    const auto of_b = offsets_of(stack, broadcast_strides(stack_of(b), stack.size()));
    rows /= of_a.size();
    products.resize(of_a.size());
    for (size_t i = 0; i < products.size(); ++i)
      products[i] = {of_a[i] * rows * depth, of_b[i] * packer.size(), i * rows * packer.columns};
  }
  return {request.machine, RowLayout::dense(rows, depth), packer.columns,
          packer.columns,  std::move(products),           activation};
}

Result<Executable> specialize_packing_at_run(const Request& request) {
  const PanelPacker packer = packer_for(request);
  const size_t count = element_count(stack_of(request.head().input(1)));
  TENON_TRY_ASSIGN(const size_t scratch,
                   request.args.add_scratch(count * packer.size() * sizeof(float)));
  ChannelMap map = map_for(request);
  map.sources.clear();  // They are valid only during this call.
  TENON_TRY_ASSIGN(const Epilogue epilogue, Epilogue::create(request));
  const Gemm gemm = gemm_for(request, packer, epilogue.activation());
  return [=, machine = request.machine](const RunArgs& args) {
    pack_all(machine, packer, map, count, args.input<std::byte>(1), args.scratch<float>(scratch));
    return epilogue.run(args, [&](const float* residual, float* out) {
      gemm.run(args.input<float>(0), args.scratch<float>(scratch), residual, out);
    });
  };
}

Result<Specializer> pack(const Request& request) {
  if (!is_packed_ahead(request.head())) return specialize_packing_at_run;
  const PanelPacker packer = packer_for(request);
  const ChannelMap map = map_for(request);
  const auto fill = [&](float* packed) {
    pack_all(request.machine, packer, map, 1, request.head().input(1).bytes().data(), packed);
  };
  const std::string key = concat("matrix ", request.head().integer("transB"), " ", map.key);
  TENON_TRY_ASSIGN(const float* panels,
                   request.args.share_packed<float>(map.sources, key, packer.size(), fill));
  return [panels](const Request& shaped) -> Result<Executable> {
    TENON_TRY_ASSIGN(const Epilogue epilogue, Epilogue::create(shaped));
    const Gemm gemm = gemm_for(shaped, packer_for(shaped), epilogue.activation());
    return [=](const RunArgs& args) {
      return epilogue.run(args, [&](const float* residual, float* out) {
        gemm.run(args.input<float>(0), panels, residual, out);
      });
    };
  };
}

}  // namespace

Operators matrix_products() {
  return {{"MatMul", objection, fusions, pack}, {"Gemm", objection, fusions, pack}};
}

}  // namespace tenon::cpu
