// Convolutions, pools and Resize.
#include "gradients/cases.hpp"

namespace tenon::test {
namespace {

Attribute kernel(Dims sizes) { return {"kernel_shape", std::move(sizes)}; }
Attribute strides(Dims steps) { return {"strides", std::move(steps)}; }
Attribute dilations(Dims steps) { return {"dilations", std::move(steps)}; }
Attribute pads(Dims amounts) { return {"pads", std::move(amounts)}; }
Attribute stored_as(Dims perm) { return {"weight_perm", std::move(perm)}; }

Cases convolution_cases() {
  const Dims image{2, 2, 5, 6};
  const Attribute same{"auto_pad", "SAME_UPPER"};
  return {
      of_layer("Conv", {image, {3, 2, 3, 3}, {3}}, {pads({1, 1, 1, 1})}),
      of_layer("Conv", {image, {3, 2, 1, 1}, {3}}),
      of_layer("Conv", {image, {3, 2, 1, 1}}, {strides({2, 2})}),
      of_layer("Conv", {image, {3, 2, 1, 1}, {3}}, {pads({1, 2, 0, 1})}),
      of_layer("Conv", {image, {3, 2, 3, 2}, {3}}, {strides({2, 3}), pads({0, 1, 2, 0})}),
      of_layer("Conv", {image, {3, 2, 2, 3}}, {dilations({3, 2}), pads({1, 0, 0, 1})}),
      of_layer("Conv", {image, {3, 2, 2, 2}}, {dilations({2, 3}), strides({2, 2})}),
      of_layer("Conv", {image, {3, 2, 2, 3}}, {{"auto_pad", "SAME_LOWER"}, strides({2, 2})}),
      of_layer("Conv", {image, {3, 2, 2, 2}, {3}}, {strides({2, 2})}),
      of_layer("Conv", {image, {2, 2, 5, 6}, {2}}),
      of_layer("Conv", {{1, 4, 4, 4}, {6, 2, 2, 2}, {6}}, {{"group", 2}, strides({1, 2})}),
      of_layer("Conv", {{1, 3, 5, 4}, {3, 1, 3, 3}, {3}}, {{"group", 3}, same}),
      of_layer("Conv", {{1, 3, 5, 4}, {3, 1, 3, 3}}, {{"group", 3}, same, strides({2, 2})}),
      of_layer("Conv", {image, {6, 1, 2, 2}, {6}}, {{"group", 2}, dilations({2, 2})}),
      of_layer("Conv", {{2, 2, 8}, {3, 2, 3}, {3}}, {strides({2}), pads({2, 0})}),
      of_layer("Conv", {{1, 2, 3, 4, 3}, {2, 2, 2, 2, 2}, {2}}, {strides({1, 2, 1}), same}),
      of_variables("Conv", {{1, 2, 4, 4}, {1, 2, 2, 2}}),
      of_layer("ConvChannelsLast", {{1, 5, 4, 2}, {3, 3, 2, 2}, {3}},
               {stored_as({0, 3, 1, 2}), same, strides({2, 2})}),
      of_layer("ConvChannelsLast", {{1, 5, 4, 2}, {1, 3, 3, 4}, {4}},
               {stored_as({3, 0, 1, 2}), same, {"group", 2}}),
      of_layer("ConvChannelsLast", {{1, 5, 4, 3}, {1, 3, 3, 3}, {3}},
               {stored_as({3, 0, 1, 2}), same, {"group", 3}, strides({2, 2})}),
      {"Conv that trains only its bias",
       [](Probe& p) { return p.op("Conv", {p.x({1, 2, 4, 4}), p.fixed({3, 2, 2, 2}), p.w({3})}); }},
  };
}

Cases transposed_convolution_cases() {
  const Dims image{2, 2, 3, 4};
  const Attribute doubling = strides({2, 2});
  const auto with = [&](const Dims& filter, const Attributes& attributes) {
    return of_layer("ConvTranspose", {image, filter, {filter[1]}}, attributes);
  };
  return {
      with({2, 3, 2, 2}, {doubling}),
      with({2, 3, 3, 3}, {pads({1, 0, 2, 1})}),
      with({2, 3, 3, 3}, {doubling, pads({1, 1, 1, 1}), {"output_padding", Dims{1, 1}}}),
      with({2, 3, 2, 1}, {strides({3, 3}), {"output_padding", Dims{2, 1}}}),
      with({2, 3, 2, 2}, {dilations({2, 3}), {"output_padding", Dims{1, 2}}}),
      with({2, 3, 3, 2}, {doubling, {"auto_pad", "SAME_UPPER"}}),
      with({2, 3, 1, 3}, {doubling, {"auto_pad", "SAME_LOWER"}}),
      with({2, 3, 3, 3}, {doubling, {"output_shape", Dims{8, 8}}}),
      of_layer("ConvTranspose", {image, {2, 2, 2, 2}, {4}}, {{"group", 2}, doubling}),
      of_layer("ConvTranspose", {image, {2, 1, 4, 4}},
               {{"group", 2}, doubling, pads({1, 1, 1, 1})}),
      of_layer("ConvTranspose", {{1, 2, 4}, {2, 3, 3}}, {strides({2})}),
      of_layer("ConvTransposeChannelsLast", {{1, 3, 4, 2}, {3, 3, 3, 2}, {3}},
               {stored_as({3, 0, 1, 2}), doubling, {"auto_pad", "SAME_UPPER"}}),
  };
}

Cases pool_cases() {
  const Dims image{2, 2, 5, 6};
  const Attribute rounding_up{"ceil_mode", 1};
  Cases cases{
      of_variables("AveragePool", {image},
                   {kernel({3, 3}),
                    strides({2, 2}),
                    pads({1, 1, 1, 1}),
                    rounding_up,
                    {"count_include_pad", 1}}),
      of_variables("LpPool", {image}, {kernel({2, 3}), {"p", 3}}),
      of_variables("LpPool", {{1, 2, 6}}, {kernel({2}), {"p", 1}}),
      of_variables("GlobalLpPool", {{2, 2, 3}}, {{"p", 3}}),
      {"MaxPool and MaxUnpool",
       [](Probe& p) {
         const Attributes window{kernel({2, 2}), strides({2, 2})};
         return p.op("MaxUnpool", p.op_with_outputs(2, "MaxPool", {p.x({2, 2, 4, 4})}, window),
                     window);
       }},
  };
  for (const char* op : {"AveragePool", "LpPool", "MaxPool"}) {
    cases.push_back(of_variables(op, {image}, {kernel({2, 2}), strides({2, 2})}));
    cases.push_back(of_variables(op, {image}, {kernel({3, 3}), pads({1, 2, 1, 0})}));
    cases.push_back(of_variables(op, {image}, {kernel({2, 3}), strides({2, 2}), rounding_up}));
    cases.push_back(of_variables(op, {image}, {kernel({2, 2}), dilations({2, 3})}));
    cases.push_back(of_variables(op, {{1, 2, 7}}, {kernel({3}), strides({2})}));
    cases.push_back(of_variables(op, {{1, 2, 3, 3, 3}}, {kernel({2, 2, 2})}));
  }
  for (const char* op : {"AveragePoolChannelsLast", "MaxPoolChannelsLast"})
    cases.push_back(of_variables(op, {{1, 5, 6, 3}},
                                 {kernel({3, 3}), strides({2, 2}), {"auto_pad", "SAME_UPPER"}}));
  for (const char* op : {"GlobalAveragePool", "GlobalLpPool", "GlobalMaxPool"})
    cases.push_back(of_variables(op, {{2, 2, 3, 2}}));
  return cases;
}

Case resize(const std::string& mode, const std::string& coordinates, const Dims& sizes,
            Attributes attributes = {}) {
  attributes.push_back({"mode", mode});
  attributes.push_back({"coordinate_transformation_mode", coordinates});
  return {concat("Resize ", mode, " ", coordinates, " to ", sizes), [=](Probe& p) {
            return p.op("Resize", {p.x({1, 2, 4, 5}), {}, {}, p.list(sizes)}, attributes);
          }};
}

Cases resize_cases() {
  Cases cases{
      resize("linear", "half_pixel", {1, 2, 2, 2}, {{"antialias", 1}}),
      resize("linear", "half_pixel_symmetric", {6, 3}, {{"axes", Dims{3, 2}}}),
      resize("cubic", "half_pixel", {1, 2, 6, 6}, {{"exclude_outside", 1}}),
      resize("nearest", "asymmetric", {1, 2, 8, 10}, {{"nearest_mode", "floor"}}),
      {"Resize by scales",
       [](Probe& p) {
         const ValueId scales = must(p.builder().constant(Floats{1, 1.7F, 0.6F, 1}));
         return p.op("Resize", {p.x({1, 3, 5, 2}), {}, scales}, {{"mode", "linear"}});
       }},
      {"Resize of a region",
       [](Probe& p) {
         const ValueId roi = must(p.builder().constant(Floats{0.2F, -0.3F, 0.9F, 0.8F}));
         return p.op("Resize", {p.x({4, 5}), roi, {}, p.list({3, 6})},
                     {{"mode", "linear"},
                      {"coordinate_transformation_mode", "tf_crop_and_resize"},
                      {"extrapolation_value", 2.0F}});
       }},
  };
  for (const char* mode : {"nearest", "linear", "cubic"})
    for (const char* coordinates : {"align_corners", "asymmetric", "pytorch_half_pixel"})
      cases.push_back(resize(mode, coordinates, {1, 2, 7, 3}));
  return cases;
}

}  // namespace

Cases window_cases() {
  Cases cases;
  for (const auto family :
       {convolution_cases, transposed_convolution_cases, pool_cases, resize_cases})
    for (const Case& item : family()) cases.push_back(item);
  return cases;
}

}  // namespace tenon::test
