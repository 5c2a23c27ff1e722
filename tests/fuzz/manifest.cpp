// Fuzzes the plugin manifest parser, and the matching of a manifest's file signatures.
#include "registry/candidate.hpp"
#include "target.hpp"

void tenon::fuzzing::fuzz(std::string_view bytes) {
  const core::Candidate candidate = core::Candidate::read("fuzzed", bytes);
  if (!candidate.manifest) return;
  for (const auto* list : {&candidate.manifest->signatures, &candidate.manifest->mistakes})
    for (const core::FileSignature& signature : *list)
      signature.matches(std::as_bytes(std::span(bytes)));
}
