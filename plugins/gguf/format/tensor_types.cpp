#include "format/tensor_types.hpp"

#include <algorithm>

namespace tenon::gguf {
namespace {

constexpr StorageType supported_types[] = {
    {0, "F32", TENON_FLOAT32, 1, 4},     {1, "F16", TENON_FLOAT16, 1, 2},
    {30, "BF16", TENON_BFLOAT16, 1, 2},  {2, "Q4_0", TENON_UINT8, 32, 18},
    {3, "Q4_1", TENON_UINT8, 32, 20},    {6, "Q5_0", TENON_UINT8, 32, 22},
    {7, "Q5_1", TENON_UINT8, 32, 24},    {8, "Q8_0", TENON_UINT8, 32, 34},
    {12, "Q4_K", TENON_UINT8, 256, 144}, {13, "Q5_K", TENON_UINT8, 256, 176},
    {14, "Q6_K", TENON_UINT8, 256, 210},
};

constexpr StorageType other_types[] = {
    {9, "Q8_1"},      {10, "Q2_K"},    {11, "Q3_K"},    {15, "Q8_K"},     {16, "IQ2_XXS"},
    {17, "IQ2_XS"},   {18, "IQ3_XXS"}, {19, "IQ1_S"},   {20, "IQ4_NL"},   {21, "IQ3_S"},
    {22, "IQ2_S"},    {23, "IQ4_XS"},  {24, "I8"},      {25, "I16"},      {26, "I32"},
    {27, "I64"},      {28, "F64"},     {29, "IQ1_M"},   {31, "Q4_0_4_4"}, {32, "Q4_0_4_8"},
    {33, "Q4_0_8_8"}, {34, "TQ1_0"},   {35, "TQ2_0"},   {39, "MXFP4"},    {40, "NVFP4"},
    {41, "Q1_0"},     {42, "Q2_0"},    {43, "F8_E4M3"},
};

}  // namespace

std::string StorageType::format() const {
  std::string text = concat("gguf:", name);
  for (char& letter : text)
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  return text;
}

Result<StorageType> find_storage_type(uint32_t id) {
  std::vector<std::string_view> names;
  for (const StorageType& type : supported_types) {
    if (type.id == id) return type;
    names.push_back(type.name);
  }
  const auto* other = std::ranges::find(other_types, id, &StorageType::id);
  return unsupported("its type ", other == std::end(other_types) ? concat(id) : concat(other->name),
                     " is not supported; use a file whose types are among ", names);
}

}  // namespace tenon::gguf
