#pragma once

#include "execute/runnable.hpp"
#include "registry/registry.hpp"

namespace tenon::core {

/// Where each node is placed and why, the transfers, and the memory.
std::string explain_plan(const CompileContext& context, const Outline& parts,
                         const std::vector<std::string>& external_files = {});

/// The folders searched and the plugins found. Loads no plugin.
std::string describe_plugins(Registry& registry);

}  // namespace tenon::core
