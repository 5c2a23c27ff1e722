// Shape inference for scatter, selection, image sampling, signal and Einsum operators.
#include "one_node.hpp"

namespace tenon::core::test {

TEST_CASE("A scatter's indices and updates must fit its data") {
  CHECK(infer("ScatterElements", {tensor({2, 3}), integers({9, 4}), tensor({9, 4})}) ==
        "indices of shape [9, 4] and updates of shape [9, 4] do not fit data of shape [2, 3]");
  CHECK(infer("ScatterND", {tensor({2, 3}), integers({5, 1}), tensor({5, 2})}) ==
        "indices of shape [5, 1] and updates of shape [5, 2] do not fit data of shape [2, 3]");
  CHECK(infer("ScatterND", {tensor({2, 3}), integers({5, open_dim}), tensor({5})}) ==
        "float32[2, 3]");
  CHECK(infer("TensorScatter", {tensor({2, 3, 4}), tensor({2, 5, 4})}) ==
        "an update of shape [2, 5, 4] does not fit a cache of shape [2, 3, 4] along axis 1");
}

TEST_CASE("A selection operator leaves only its data-dependent dimensions dynamic") {
  CHECK(infer("NonZero", {tensor({2, 3})}) == "int64[2, ?]");
  CHECK(infer("Unique", {tensor({2, 3})}, {{"axis", -1}}, 4) ==
        "float32[2, ?] int64[?] int64[3] int64[?]");
  CHECK(infer("TopK", {tensor({2, 3}), integers({1})}, {}, 2) == "float32[2, ?] int64[2, ?]");
  CHECK(infer("TopK", {tensor({2, 3}), list({-1})}) == "'K' is -1, but must be at least 0");
  CHECK(infer("OneHot", {integers({4}), number(-1), tensor({2})}) ==
        "'depth' is negative or too large");
  CHECK(infer("NonMaxSuppression", {tensor({1, 5, 4}), tensor({1, 2, 6})})
            .starts_with("boxes [1, 5, 4] and scores [1, 2, 6] must be"));
}

TEST_CASE("Grids, regions, offsets and blocks must fit the image") {
  const Operand image = tensor({2, 4, 5, 5});
  CHECK(infer("GridSample", {image, tensor({open_dim, 7, open_dim, 2})}) == "float32[2, 4, 7, ?]");
  CHECK(
      infer("GridSample", {image, tensor({2, 7, 7, 3})}) ==
      "'grid' has shape [2, 7, 7, 3], but must be [2, ?, ?, 2] for an input of shape [2, 4, 5, 5]");
  CHECK(infer("AffineGrid", {tensor({3, 2, 3}), integers({open_dim})}) == "float32[3, ?, ?, 2]");
  CHECK(infer("RoiAlign", {image, tensor({3, 4}), integers({2})}) ==
        "batch_indices of shape [2] do not fit rois of shape [3, 4]");
  CHECK(infer("DeformConv", {image, tensor({6, 4, 2, 2}), tensor({2, 4, 4, 4})})
            .starts_with("'offset' has shape [2, 4, 4, 4], but must be [2, 8, 4, 4]"));
  CHECK(infer("Col2Im", {tensor({1, 4, 5}), list({3, 3}), list({2, 2})}) ==
        "input shape [1, 4, 5] does not match image_shape [3, 3] and block_shape [2, 2]: expected "
        "[N, C x 4, 4]");
}

TEST_CASE("DFT and STFT infer their shapes, and reject invalid axes and frames") {
  CHECK(infer("DFT", {tensor({open_dim, 9, 1})}, {{"onesided", 1}}) == "float32[?, 5, 2]");
  CHECK(infer("DFT", {tensor({1, 5, 2})}, {{"onesided", 1}, {"inverse", 1}}) == "float32[1, 8, 1]");
  CHECK(infer("DFT", {tensor({1, 0, 1})}) == "axis 1 of [1, 0, 1] is too short to transform");
  CHECK(infer("DFT", {tensor({1, 4, 2}), {}, number(-1)}) ==
        "cannot transform axis 2, which holds the real and imaginary parts");
  CHECK(infer("STFT", {tensor({1, open_dim, 1}), number(2), tensor({8})}) == "float32[1, ?, 5, 2]");
  CHECK(infer("STFT", {tensor({1, 7, 1}), number(2), tensor({8})}) ==
        "a frame of 8 does not fit a signal of shape [1, 7, 1]");
  CHECK(infer("STFT", {tensor({1, 7, 1}), number(0)}) ==
        "'frame_step' is 0, but must be at least 1");
}

TEST_CASE("Einsum says what is wrong with its equation") {
  const auto einsum = [](const char* equation) {
    return infer("Einsum", {tensor({2, 3}), tensor({3, 4})}, {{"equation", equation}});
  };
  CHECK(einsum("ij,jk") == "float32[2, 4]");
  CHECK(einsum("ij") == "equation 'ij': it has 1 terms for 2 inputs");
  CHECK(einsum("ij,j").ends_with("'j' does not fit an input of shape [3, 4]"));
  CHECK(einsum("ij,...jkl").ends_with("'...jkl' does not fit an input of shape [3, 4]"));
  CHECK(einsum("i.,jk").ends_with("'i.' may hold only letters and one ellipsis"));
  CHECK(einsum("ij,jk->z").ends_with("no input has the label 'z'"));
  CHECK(einsum("ij,jk->ii").ends_with("the output has the label 'i' twice"));
  CHECK(einsum("ii,jk") == "the axes of [2, 3] that are labelled 'i' differ");
  CHECK(einsum("ij,kj") == "the shapes [2, 3] and [3, 4] do not fit the equation 'ij,kj'");
}

TEST_CASE("Attention's Einsum becomes one Transpose and one MatMul") {
  const Operand heads = tensor({open_dim, 4, open_dim, 16});
  OneNode node("Einsum", {heads, heads}, {{"equation", "bhid,bhjd->bhij"}});
  CHECK(node.decomposed() == node.outcome());
  std::vector<std::string> parts;
  for (const Node& part : node.graph().nodes) parts.push_back(part.op.name);
  CHECK(joined(parts) == "Einsum, Transpose, MatMul");
}

}  // namespace tenon::core::test
