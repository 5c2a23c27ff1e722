namespace functions {

// clang-format off
// Signed integers use the unsigned versions of these, and so wrap around.
template <class T> HWY_INLINE T add(T a, T b) { return a + b; }
template <class T> HWY_INLINE T subtract(T a, T b) { return a - b; }
template <class T> HWY_INLINE T multiply(T a, T b) { return a * b; }
template <class T> HWY_INLINE T bit_and(T a, T b) { return a & b; }
template <class T> HWY_INLINE T bit_or(T a, T b) { return a | b; }
template <class T> HWY_INLINE T bit_xor(T a, T b) { return a ^ b; }
template <class T> HWY_INLINE T shift_left(T a, T b) { return b < 8 * sizeof(T) ? a << b : 0; }
template <class T> HWY_INLINE T shift_right(T a, T b) { return b < 8 * sizeof(T) ? a >> b : 0; }
template <class T> HWY_INLINE uint8_t equal(T a, T b) { return a == b; }
template <class T> HWY_INLINE uint8_t not_equal(T a, T b) { return a != b; }
template <class T> HWY_INLINE uint8_t less(T a, T b) { return a < b; }
template <class T> HWY_INLINE uint8_t less_equal(T a, T b) { return a <= b; }
template <class T> HWY_INLINE T select(uint8_t condition, T a, T b) { return condition ? a : b; }
template <class T> HWY_INLINE bool is_nan(T x) { return std::is_floating_point_v<T> && std::isnan(x); }
template <class T> HWY_INLINE T minimum(T a, T b) { return b < a || is_nan(b) ? b : a; }
template <class T> HWY_INLINE T maximum(T a, T b) { return b > a || is_nan(b) ? b : a; }
// clang-format on

// A bool's byte need not be 0 or 1.
HWY_INLINE uint8_t both(uint8_t a, uint8_t b) { return std::min(a, b) != 0 ? 1 : 0; }
HWY_INLINE uint8_t either(uint8_t a, uint8_t b) { return (a | b) != 0 ? 1 : 0; }
HWY_INLINE uint8_t differ(uint8_t a, uint8_t b) { return (a == 0) != (b == 0) ? 1 : 0; }

template <class T>
HWY_INLINE T divide(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return a / b;
  } else {
    // Masks instead of branches let the compiler vectorise this. Only a division by -1 can
    // overflow.
    using Bits = std::make_unsigned_t<T>;
    const Bits is_zero = -Bits{b == 0};
    const Bits negates = -Bits{std::is_signed_v<T> && b == T(-1)};
    const auto divisor = static_cast<T>(b - is_zero - 2 * negates);
    // A double's quotient truncates to the right integer, and is faster.
    const Bits quotient =
        sizeof(T) == 4 ? static_cast<T>(static_cast<double>(a) / divisor) : a / divisor;
    return static_cast<T>(((quotient ^ negates) - negates) & ~is_zero);
  }
}

template <class T>
HWY_INLINE T remainder(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::fmod(a, b);
  } else if constexpr (sizeof(T) == 8) {
    return b == 0 || (std::is_signed_v<T> && b == T(-1)) ? 0 : a % b;
  } else {
    using Bits = std::make_unsigned_t<T>;
    return static_cast<T>((a - static_cast<Bits>(divide(a, b)) * b) & -Bits{b != 0});
  }
}

template <class T>
HWY_INLINE T modulo(T a, T b) {
  const T rest = remainder(a, b);
  if constexpr (std::is_floating_point_v<T>) {
    if (rest == 0) return std::copysign(rest, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
  } else {
    return rest + (b & -T{rest != 0} & -T{(rest ^ b) < 0});
  }
}

HWY_INLINE double library_power(double x, double y) { return std::pow(x, y); }

HWY_INLINE Vector smallest(const Vector* in) { return smaller(in[1], in[0]); }
HWY_INLINE Vector largest(const Vector* in) { return larger(in[1], in[0]); }
HWY_INLINE Vector multiply_add(const Vector* in) { return hn::Add(hn::Mul(in[0], in[1]), in[2]); }
HWY_INLINE Vector clip(const Vector* in) { return clamped(in[0], in[1], in[2]); }
HWY_INLINE Vector prelu(const Vector* in) {
  return hn::IfThenElse(hn::Lt(in[0], splat(0)), hn::Mul(in[0], in[1]), in[0]);
}

// e^(y log |x|), with the special cases of C's pow.
HWY_INLINE DoubleVector power(const DoubleVector* in) {
  const DoubleVector x = in[0];
  const DoubleVector y = in[1];
  const DoubleVector zero = splat_double(0);
  const DoubleVector one = splat_double(1);
  const auto is_one = hn::Or(hn::Eq(y, zero), hn::Eq(hn::Abs(x), one));
  const DoubleVector exponent =
      hn::IfThenZeroElse(is_one, hn::Mul(y, logarithm(doubles, hn::Abs(x))));
  const DoubleVector magnitude = PreciseExponential(exponent).value();
  const DoubleVector half = hn::Mul(y, splat_double(0.5));
  const auto is_whole = hn::Eq(hn::Trunc(y), y);
  const auto is_odd = hn::AndNot(hn::Eq(hn::Trunc(half), half), is_whole);
  const auto has_no_root = hn::AndNot(hn::Or(is_whole, hn::IsInf(x)), hn::Lt(x, zero));
  return hn::IfThenElse(has_no_root, hn::NaN(doubles),
                        hn::CopySignToAbs(magnitude, hn::IfThenElseZero(is_odd, x)));
}

HWY_INLINE DoubleVector precise_exp(const DoubleVector* in) {
  return PreciseExponential(*in).value();
}
HWY_INLINE DoubleVector precise_sigmoid(const DoubleVector* in) {
  return hn::Div(splat_double(1),
                 hn::Add(PreciseExponential(hn::Neg(*in)).value(), splat_double(1)));
}
HWY_INLINE DoubleVector precise_tanh(const DoubleVector* in) {
  const DoubleVector excess = PreciseExponential(hn::Add(*in, *in)).minus_one();
  return hn::Div(excess, hn::Add(excess, splat_double(2)));
}

using Kernels = ByElement<TileKernel>;

// For a function of bits, whose kernels serve every integer type of their width.
constexpr Kernels by_width(TileKernel bytes, TileKernel words, TileKernel long_words,
                           TileKernel of_floats = nullptr, TileKernel of_doubles = nullptr) {
  Kernels kernels{};
  kernels[TENON_UINT8] = kernels[TENON_INT8] = bytes;
  kernels[TENON_UINT32] = kernels[TENON_INT32] = words;
  kernels[TENON_UINT64] = kernels[TENON_INT64] = long_words;
  kernels[TENON_FLOAT32] = of_floats;
  kernels[TENON_FLOAT64] = of_doubles;
  return kernels;
}

constexpr Kernels by_type(TileKernel int32, TileKernel int64, TileKernel uint64,
                          TileKernel of_floats, TileKernel of_doubles) {
  Kernels kernels = by_width(nullptr, nullptr, uint64, of_floats, of_doubles);
  kernels[TENON_INT32] = int32;
  kernels[TENON_INT64] = int64;
  return kernels;
}

constexpr Kernels for_floats(TileKernel of_floats, TileKernel of_doubles = nullptr) {
  return by_width(nullptr, nullptr, nullptr, of_floats, of_doubles);
}

constexpr Kernels with(Kernels kernels, tenon_element element, TileKernel kernel) {
  kernels[element] = kernel;
  return kernels;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a template.
#define TENON_FOR_BITS(f) map<f<uint8_t>>, map<f<uint32_t>>, map<f<uint64_t>>
#define TENON_FOR_INTEGERS(f) map<f<int32_t>>, map<f<int64_t>>, map<f<uint64_t>>
#define TENON_FOR_REALS(f) map<f<float>>, map<f<double>>
// NOLINTEND(bugprone-macro-parentheses)

constexpr auto table() {
  decltype(ElementwiseKernels::functions) all{};
  // Sets an entry if `-Doperators` keeps one of its users.
  const auto set = [&](Function function, const Kernels& kernels,
                       std::initializer_list<std::string_view> users = {}) {
    if (users.size() == 0 || std::ranges::any_of(users, [](auto op) { return is_kept(op); }))
      all.of(function) = kernels;
  };
  const auto extreme = [](TileKernel int8, TileKernel uint8, const Kernels& others) {
    return with(with(others, TENON_INT8, int8), TENON_UINT8, uint8);
  };
  const auto logic = [](TileKernel of_bools, const Kernels& others) {
    return with(others, TENON_BOOL, of_bools);
  };
  set(Function::add, by_width(TENON_FOR_BITS(add), TENON_FOR_REALS(add)));
  set(Function::subtract, by_width(TENON_FOR_BITS(subtract), TENON_FOR_REALS(subtract)));
  set(Function::multiply, by_width(TENON_FOR_BITS(multiply), TENON_FOR_REALS(multiply)));
  set(Function::multiply_add, for_floats(map_vectors<multiply_add, 3>));
  set(Function::divide, by_type(TENON_FOR_INTEGERS(divide), TENON_FOR_REALS(divide)),
      {"Div", "LRN", "ReduceMean"});
  set(Function::minimum, extreme(map<minimum<int8_t>>, map<minimum<uint8_t>>,
                                 by_type(TENON_FOR_INTEGERS(minimum), map_vectors<smallest, 2>,
                                         map<minimum<double>>)));
  set(Function::maximum,
      extreme(map<maximum<int8_t>>, map<maximum<uint8_t>>,
              by_type(TENON_FOR_INTEGERS(maximum), map_vectors<largest, 2>, map<maximum<double>>)));
  set(Function::remainder, by_type(TENON_FOR_INTEGERS(remainder), TENON_FOR_REALS(remainder)),
      {"Mod"});
  set(Function::modulo,
      by_type(map<modulo<int32_t>>, map<modulo<int64_t>>, map<remainder<uint64_t>>,
              TENON_FOR_REALS(modulo)),
      {"Mod"});
  set(Function::power, for_floats(map_widened<power, 2>, map<library_power>), {"LRN", "Pow"});
  set(Function::prelu, for_floats(map_vectors<prelu, 2>), {"PRelu"});
  set(Function::clip, for_floats(map_vectors<clip, 3>), {"Clip"});
  set(Function::bit_and, logic(map<both>, by_width(TENON_FOR_BITS(bit_and))),
      {"And", "BitwiseAnd"});
  set(Function::bit_or, logic(map<either>, by_width(TENON_FOR_BITS(bit_or))), {"Or", "BitwiseOr"});
  set(Function::bit_xor, logic(map<differ>, by_width(TENON_FOR_BITS(bit_xor))),
      {"Xor", "Equal", "BitwiseXor", "BitwiseNot"});
  set(Function::shift_left, by_width(nullptr, map<shift_left<uint32_t>>, map<shift_left<uint64_t>>),
      {"BitShift"});
  set(Function::shift_right,
      by_width(nullptr, map<shift_right<uint32_t>>, map<shift_right<uint64_t>>), {"BitShift"});
  set(Function::equal,
      logic(map<equal<uint8_t>>, by_width(TENON_FOR_BITS(equal), TENON_FOR_REALS(equal))),
      {"Equal", "IsInf", "Not"});
  set(Function::not_equal, by_width(TENON_FOR_BITS(not_equal), TENON_FOR_REALS(not_equal)),
      {"Cast", "IsNaN", "ReduceMax", "ReduceMin"});
  set(Function::less, by_type(TENON_FOR_INTEGERS(less), TENON_FOR_REALS(less)),
      {"Less", "Greater", "PRelu", "Clip"});
  set(Function::less_equal, by_type(TENON_FOR_INTEGERS(less_equal), TENON_FOR_REALS(less_equal)),
      {"LessOrEqual", "GreaterOrEqual"});
  Kernels selects =
      logic(map<select<uint8_t>>,
            by_width(TENON_FOR_BITS(select), map<select<uint32_t>>, map<select<uint64_t>>));
  for (const tenon_element element : {TENON_INT16, TENON_UINT16, TENON_FLOAT16, TENON_BFLOAT16})
    selects[element] = map<select<uint16_t>>;
  set(Function::select, selects);
  set(Function::precise_exp, for_floats(map_widened<precise_exp, 1>), {"Exp"});
  set(Function::precise_sigmoid, for_floats(map_widened<precise_sigmoid, 1>), {"Sigmoid"});
  set(Function::precise_tanh, for_floats(map_widened<precise_tanh, 1>), {"Tanh"});
  return all;
}

}  // namespace functions
