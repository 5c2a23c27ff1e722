#include "decoding/decoder.hpp"

#include <tenon/cpp/float16.hpp>

namespace tenon::generate {
namespace {

constexpr size_t chunk_size = 128;

template <class T>
size_t store_as(std::vector<int64_t>& storage, size_t count, const auto& value_at) {
  auto* bytes = reinterpret_cast<std::byte*>(storage.data());
  for (size_t at = 0; at < count; ++at) {
    const auto value = static_cast<T>(value_at(at));
    std::memcpy(bytes + at * sizeof value, &value, sizeof value);
  }
  return count * sizeof(T);
}

template <class T>
std::span<const float> widen(Span<const T> values, std::vector<float>& widened) {
  widened.resize(values.size());
  std::ranges::transform(values, widened.begin(),
                         [](T value) { return static_cast<float>(value); });
  return widened;
}

}  // namespace

Result<Decoder> Decoder::create(const Model& model, const DecoderPorts& ports,
                                SessionOptions options, size_t capacity) {
  options.feeds = ports.caches;
  options.shapes = ports.cache_shapes;
  const char* mask = ports.input_for(DecoderPorts::Role::mask);
  if (!ports.caches.empty()) options.cache = CacheOptions{capacity, mask ? mask : "", ports.logits};
  Result<Session> session = Session::create(model, options);
  std::string fallback_reason;
  if (!session && options.cache && session.error().code() == TENON_UNSUPPORTED) {
    fallback_reason = session.error().message();
    options.cache.reset();
    session = Session::create(model, options);
  }
  TENON_TRY(session);
  TENON_TRY_ASSIGN(Bindings bindings, Bindings::create(*session));
  Decoder decoder(*std::move(session), std::move(bindings));
  decoder.fallback_reason_ = std::move(fallback_reason);
  if (!ports.caches.empty()) decoder.cache_ = options.cache ? Cache::in_place : Cache::fed_back;
  if (options.cache) decoder.capacity_ = capacity;
  TENON_TRY(decoder.find_ports(ports));
  return decoder;
}

Status Decoder::find_ports(const DecoderPorts& ports) {
  using Role = DecoderPorts::Role;
  auto roles = ports.roles;
  roles.insert({{"cache_length", Role::cache_length}, {"logits_rows", Role::logits_rows}});
  const Signature signature = session_.signature();
  for (uint32_t index = 0; index < signature.inputs().size(); ++index) {
    const Value input = signature.inputs()[index];
    const auto role = roles.find(input.name());
    if (role == roles.end() || input.is_fed() || input.has_default()) continue;
    if (input.rank() > 2)
      return unsupported("the input '", input.name(), "' cannot be ", input.type().to_string());
    inputs_.push_back(
        {role->second, index, input.element(), input.type().has_rank() ? input.rank() : 2});
    picks_rows_ = picks_rows_ || role->second == Role::logits_rows;
  }
  while (signature.outputs()[logits_index_].name() != ports.logits) ++logits_index_;
  return {};
}

void Decoder::cut_back(size_t length) {
  if (length >= length_) return;
  length_ = cache_ == Cache::fed_back ? 0 : length;
  if (cache_ == Cache::fed_back) session_.reset();
}

Decoder::Chunk Decoder::next_chunk(std::span<const TokenId> sequence) const {
  if (cache_ == Cache::none) return {sequence, 0, sequence.size(), length_};
  const auto tokens = sequence.subspan(length_, std::min(chunk_size, sequence.size() - length_));
  if (cache_ != Cache::in_place || !session_.compiles_per_shape())
    return {tokens, length_, tokens.size()};
  // Each size is compiled, so there are only two: a padded chunk, and one token.
  if (tokens.size() > 1 && length_ + chunk_size <= capacity_) return {tokens, length_, chunk_size};
  return {tokens.first(1), length_, 1};
}

Status Decoder::compute_chunk(std::span<const TokenId> sequence, bool wants_all) {
  Chunk chunk = next_chunk(sequence);
  // A fixed-shape backend would compile a further plan to leave out the logits.
  const bool skips_logits = chunk.start + chunk.tokens.size() < sequence.size() && picks_rows_ &&
                            !session_.compiles_per_shape();
  if (!wants_all) chunk.first_wanted = chunk.tokens.size() - (skips_logits ? 0 : 1);
  TENON_TRY(bind(chunk));
  TENON_TRY(bindings_.run());
  length_ = chunk.start + chunk.tokens.size();
  logits_end_ = picks_rows_ ? length_ : chunk.start + chunk.size;
  return {};
}

/// Binds `count` values, in a shape that has the input's rank.
Status Decoder::bind(Input& input, size_t count, const auto& value_at) {
  std::vector<int64_t>& storage = input.storage;
  if (storage.size() < count) storage.resize(std::max(2 * count, chunk_size));
  size_t size = 0;
  switch (input.element) {
    case TENON_INT32:
      size = store_as<int32_t>(storage, count, value_at);
      break;
    case TENON_FLOAT32:
      size = store_as<float>(storage, count, value_at);
      break;
    case TENON_BOOL:
      size = store_as<bool>(storage, count, value_at);
      break;
    default:
      size = store_as<int64_t>(storage, count, value_at);
  }
  const int64_t dims[] = {1, static_cast<int64_t>(count)};
  return bindings_.set_input(input.index, input.element, DimsView(dims).subspan(2 - input.rank),
                             storage.data(), size);
}

Status Decoder::bind(const Chunk& chunk) {
  using Role = DecoderPorts::Role;
  const size_t last = chunk.tokens.size() - 1;
  const auto bind_input = [&](Input& input) -> Status {
    switch (input.role) {
      case Role::tokens:
        return bind(input, chunk.size, [&](size_t at) { return chunk.tokens[std::min(at, last)]; });
      case Role::positions:
        return bind(input, chunk.size, [&](size_t at) { return chunk.start + at; });
      case Role::mask:
        return bind(input, chunk.start + chunk.size, [](size_t) { return 1; });
      case Role::has_past:
      case Role::cache_length:
        return bind(input, 1, [&](size_t) { return chunk.start; });
      case Role::logits_count:
        return bind(input, 1,
                    [&](size_t) { return picks_rows_ ? 0 : chunk.size - chunk.first_wanted; });
      case Role::logits_rows:
        return bind(input, last + 1 - chunk.first_wanted,
                    [&](size_t at) { return chunk.first_wanted + at; });
    }
    return {};
  };
  for (Input& input : inputs_) TENON_TRY(bind_input(input));
  return {};
}

Result<std::span<const float>> Decoder::logits(size_t position) {
  TENON_TRY_ASSIGN(const OutputView output, bindings_.output(logits_index_));
  const TypeView type = output.type();
  const size_t from_end = logits_end_ - position;
  if (type.rank() != 3 || type.count() == 0 || static_cast<size_t>(type.dims()[1]) < from_end)
    return unsupported("the logits are ", type.to_string(), ", not [1, tokens, vocabulary]");
  const auto size = static_cast<size_t>(type.dims()[2]);
  const size_t offset = (static_cast<size_t>(type.dims()[1]) - from_end) * size;
  switch (type.element()) {
    case TENON_FLOAT32:
      return std::span(output.items<float>().data() + offset, size);
    case TENON_FLOAT16:
      return widen(output.items<Float16>().subspan(offset, size), widened_);
    case TENON_BFLOAT16:
      return widen(output.items<BFloat16>().subspan(offset, size), widened_);
    default:
      return unsupported("the logits cannot be ", type.to_string());
  }
}

Result<std::string> Decoder::explain() {
  static constexpr TokenId token[] = {0};
  TENON_TRY(bind({token, cache_ == Cache::fed_back ? length_ : 0, 1}));
  return bindings_.explain();
}

}  // namespace tenon::generate
