// Shape inference for convolutions, pools, MatMul, Gemm and Resize.
#include "one_node.hpp"

namespace tenon::core::test {

TEST_CASE("auto_pad is canonicalized to explicit pads") {
  const auto pads = [](const char* mode) {
    const OneNode conv("Conv", {tensor({1, 3, 8, 7}), tensor({4, 3, 3, 3})},
                       {{"auto_pad", mode}, {"strides", Dims{2, 2}}});
    CHECK(conv.outcome() == "float32[1, 4, 4, 4]");
    CHECK(conv.canonical<std::string>("auto_pad") == "NOTSET");
    CHECK(conv.canonical("kernel_shape") == Dims{3, 3});
    return conv.canonical("pads");
  };
  CHECK(pads("SAME_UPPER") == Dims{0, 1, 1, 1});
  CHECK(pads("SAME_LOWER") == Dims{1, 1, 0, 1});
}

TEST_CASE("Conv infers the dimensions that do not depend on a dynamic one") {
  CHECK(infer("Conv", {tensor({open_dim, open_dim, open_dim, 9}), tensor({4, 3, 3, 3})}) ==
        "float32[?, 4, ?, 7]");
}

TEST_CASE("A channels-last convolution reads its weights through weight_perm") {
  CHECK(infer("ConvChannelsLast", {tensor({1, 5, 6, 4}), tensor({1, 2, 3, 8}), tensor({8})},
              {{"weight_perm", Dims{3, 0, 1, 2}}, {"group", 4}}) == "float32[1, 4, 4, 8]");
}

TEST_CASE("Conv rejects weights and attributes that do not fit its input") {
  const auto conv = [](Attributes attributes, const Operand& bias = {}) {
    return infer("Conv", {tensor({1, 4, 5}), tensor({6, 4, 3}), bias}, std::move(attributes));
  };
  CHECK(conv({}, tensor({4})) == "the bias [4] does not fit the weights [6, 4, 3]");
  CHECK(conv({{"group", 2}}) ==
        "the weights [6, 4, 3] do not fit the input [1, 4, 5] with group = 2");
  CHECK(conv({{"group", 0}}) == "group 0 is outside [1, 2147483647]");
  CHECK(conv({{"strides", Dims{0}}}) == "strides [0] has an entry outside [1, 2147483647]");
  CHECK(conv({{"pads", Dims{1}}}) == "pads [1] must have 2 entries");
  CHECK(conv({{"pads", Dims{INT64_MAX, 1}}}).ends_with("has an entry outside [0, 2147483647]"));
  CHECK(conv({{"kernel_shape", Dims{2}}}) == "kernel_shape [2] differs from the weights' [3]");
  CHECK(conv({{"dilations", Dims{3}}}) ==
        "a window of 7 does not fit spatial axis 0 of [1, 4, 5], which is 5 with padding");
}

TEST_CASE("A transposed convolution is cropped, or lengthened at its end, to output_shape") {
  const auto pads = [](int64_t dim) {
    return OneNode("ConvTranspose", {tensor({1, 2, 3}), tensor({2, 1, 3})},
                   {{"strides", Dims{2}}, {"output_shape", Dims{dim}}})
        .canonical("pads");
  };
  CHECK(pads(4) == Dims{2, 1});
  CHECK(pads(7) == Dims{0, 0});
  CHECK(pads(9) == Dims{0, -2});
}

TEST_CASE("A pool with ceil_mode starts no window beyond its input") {
  const auto pool = [](int64_t dim, int64_t pad) {
    return infer("MaxPoolChannelsLast", {tensor({1, dim, 3})},
                 {{"kernel_shape", Dims{2}},
                  {"strides", Dims{2}},
                  {"pads", Dims{pad, pad}},
                  {"ceil_mode", 1}});
  };
  CHECK(pool(5, 0) == "float32[1, 3, 3]");
  CHECK(pool(5, 1) == "float32[1, 3, 3]");
  CHECK(pool(5, 2) == "pads [2, 2] must be smaller than the window of kernel_shape [2]");
}

TEST_CASE("MatMul broadcasts batches and drops a vector's axis, and Gemm checks its bias") {
  CHECK(infer("MatMul", {tensor({open_dim, 1, 2, 3}), tensor({5, 3, 4})}) == "float32[?, 5, 2, 4]");
  CHECK(infer("MatMul", {tensor({3}), tensor({5, 3, 4})}) == "float32[5, 4]");
  CHECK(infer("MatMul", {tensor({3}), tensor({3})}) == "float32[]");
  CHECK(infer("MatMul", {tensor({2, 3}), tensor({4, 5})}) == "cannot multiply [2, 3] by [4, 5]");
  CHECK(infer("Gemm", {tensor({2, 3}), tensor({4, 3}), tensor({3})}, {{"transB", 1}}) ==
        "'C' of shape [3] does not broadcast to [2, 4]");
}

TEST_CASE("Resize canonicalizes its scales to one for every axis") {
  const OneNode resize("Resize", {tensor({2, 4, 8}), {}, reals({}), list({2, 6})},
                       {{"axes", Dims{2, 1}}});
  CHECK(resize.outcome() == "float32[2, 6, 2]");
  CHECK(resize.canonical<std::vector<float>>("scales") == std::vector{1.0F, 1.5F, 0.25F});
  CHECK(infer("Resize", {tensor({open_dim, 10}), {}, reals({1, 0.7F})}) == "float32[?, 7]");
}

TEST_CASE("Resize rejects invalid scales and sizes") {
  CHECK(infer("Resize", {tensor({4})}) == "it needs either 'scales' or 'sizes', and not both");
  CHECK(infer("Resize", {tensor({4}), {}, reals({-2})}) ==
        "scale -2 is not a positive finite number");
  CHECK(infer("Resize", {tensor({4}), {}, reals({1e30F})}).ends_with("is too large"));
  CHECK(infer("Resize", {tensor({0}), {}, {}, list({2})}) == "cannot resize the empty [0] to [2]");
}

}  // namespace tenon::core::test
