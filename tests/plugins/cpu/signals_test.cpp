#include <cmath>

#include "plugins/compare.hpp"

namespace tenon::test {
namespace {

ValueId whole_number(Network& net, int64_t value) { return net.integers({TENON_INT64}, {value}); }

TEST_CASE("DFT agrees with reference at any length, along any axis and in either direction") {
  for (const int64_t length : {1, 2, 3, 4, 5, 6, 7, 14, 30, 64, 97, 400, 1024}) {
    for (const Dims& outer : {Dims{1, 1}, Dims{3, 1}, Dims{21, 1}, Dims{2, 19}}) {
      CAPTURE(concat(length, " ", outer));
      Network net;
      const auto transform = [&](int64_t samples, int64_t parts, int64_t inverse,
                                 int64_t onesided) {
        net.output(net.op("DFT",
                          {net.input({outer[0], samples, outer[1], parts}),
                           whole_number(net, length), whole_number(net, 1)},
                          {{"inverse", inverse}, {"onesided", onesided}}));
      };
      for (const int64_t inverse : {0, 1})
        for (const int64_t parts : {1, 2}) transform(length, parts, inverse, 0);
      transform(length + 3, 1, 0, 1);
      transform((length + 1) / 2, 1, 0, 1);
      transform(length / 2 + 1, 2, 1, 1);
      compare_with_reference(net, net.inputs(), 2e-6F);
    }
  }
}

TEST_CASE("STFT agrees with reference, and NaN spoils only the frames that hold it") {
  for (const int64_t length : {20, 33, 256}) {
    Network net;
    for (const int64_t parts : {1, 2}) {
      const ValueId signal = net.input({2, 700, parts});
      for (const ValueId window : {ValueId(), net.input({length})})
        net.output(net.op("STFT",
                          {signal, whole_number(net, 17), window, whole_number(net, length)},
                          {{"onesided", 2 - parts}}));
    }
    Arrays inputs = net.inputs();
    compare_with_reference(net, inputs, 2e-6F);

    const Floats clean = run(on_cpu(net), inputs)[0].items;
    inputs[0].items[0] = std::nanf("");
    const Floats spoilt = run(on_cpu(net), inputs)[0].items;
    const int64_t first_frame = 2 * (length / 2 + 1);
    CHECK(std::isnan(spoilt[0]));
    CHECK(std::equal(clean.begin() + first_frame, clean.end(), spoilt.begin() + first_frame));
  }
}

}  // namespace
}  // namespace tenon::test
