#include "fusion/epilogue.hpp"

#include <algorithm>

namespace tenon::cpu {

Epilogue::Epilogue(const Request& request)
    : machine_(request.machine),
      residual_(request.index_of(request.pattern.residual)),
      mask_(request.index_of(request.pattern.mask)),
      activation_(request.pattern.activation) {}

Result<Epilogue> Epilogue::create(const Request& request) {
  Epilogue epilogue(request);
  if (const Value slopes = request.pattern.slopes) {
    const auto copy = [&](float* to) {
      std::memcpy(to, slopes.bytes().data(), slopes.bytes().size());
    };
    const size_t count = slopes.type().count();
    TENON_TRY_ASSIGN(const float* kept,
                     request.args.share_packed<float>({slopes}, "slopes", count, copy));
    epilogue.activation_.slopes = {kept, count};
  }
  const Value sums = request.head().output();  // float32 or int32, so the byte size is the same.
  const Value residual = request.pattern.residual;
  if (!residual || std::ranges::equal(residual.dims(), sums.dims())) return epilogue;
  epilogue.separate_add_ = std::make_shared<const BinaryPass>(
      Binary::add, sums.dims(), residual.dims(), request.args.group().outputs()[0].dims(),
      std::exchange(epilogue.activation_, {}));
  TENON_TRY_ASSIGN(epilogue.scratch_, request.args.add_scratch(sums.type().byte_size()));
  return epilogue;
}

}  // namespace tenon::cpu
