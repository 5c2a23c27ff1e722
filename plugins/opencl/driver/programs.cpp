#include "driver/programs.hpp"

namespace tenon::opencl {
namespace {

constexpr std::pair<std::string_view, std::string_view> embedded_files[] = {
#include "kernel_files.inc"
};

std::string source_of(const std::string& kernel) {
  const std::string files[] = {"arguments.h", "common.cl",         "loop_nest.cl",
                               "window.cl",   "line_reduction.cl", kernel + ".cl"};
  std::string source = "typedef int4 Offsets;\n";
  for (const std::string& file : files)
    for (const auto& [name, text] : embedded_files)
      if (name == file) source += concat("#line 1 \"", name, "\"\n", text);
  return source;
}

// By default a division may be off by 2.5 ULP, which a following Floor can turn into an error of 1.
std::string build_options(const Tuning& tuning, const DeviceInfo& device) {
  const bool can_round = (device.float_features & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  return tuning.build_options() + (can_round ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
}

// Returns an empty string if the driver provides no binary.
std::string binary_of(cl_program program) {
  size_t size = 0;
  if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) != CL_SUCCESS)
    return {};
  std::string binary(size, '\0');
  char* start = binary.data();
  const cl_int code = clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start,
                                       static_cast<void*>(&start), nullptr);
  return code == CL_SUCCESS ? binary : std::string();
}

}  // namespace

Programs::Programs(Host host, cl_context context, DeviceInfo device, Tuning tuning,
                   BinaryCache cache)
    : host_(host),
      context_(context),
      device_(std::move(device)),
      tuning_(tuning),
      cache_(std::move(cache)),
      can_save_(cache_.is_on()) {}

Result<OwnedKernel> Programs::create_kernel(const std::string& name) {
  TENON_TRY_ASSIGN(cl_program program, find_or_build(name));
  TENON_TRY_ASSIGN(OwnedKernel kernel,
                   make<OwnedKernel>("clCreateKernel", clCreateKernel, program, name.c_str()));
  size_t max_group_size = 0;
  TENON_TRY(check(clGetKernelWorkGroupInfo(kernel.get(), device_.id, CL_KERNEL_WORK_GROUP_SIZE,
                                           sizeof max_group_size, &max_group_size, nullptr),
                  "clGetKernelWorkGroupInfo"));
  if (std::cmp_less(max_group_size, tuning_.group_size))
    return unsupported("the device runs kernel '", name, "' in groups of at most ", max_group_size,
                       " work items, not ", tuning_.group_size);
  return kernel;
}

// Compile errors are cached, since many nodes use each kernel. Other errors may be transient.
Result<cl_program> Programs::find_or_build(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  auto found = built_.find(name);
  if (found == built_.end()) {
    Result<OwnedProgram> program = build(name).context("building kernel '", name, "'");
    if (!program && program.error().code() != TENON_UNSUPPORTED) return program.error();
    found = built_.emplace(name, std::move(program)).first;
  }
  if (!found->second) return found->second.error();
  return found->second->get();
}

Result<OwnedProgram> Programs::build(const std::string& name) {
  const std::string source = source_of(name);
  const std::string key = concat(device_.name, "\n", device_.driver, "\n",
                                 build_options(tuning_, device_), "\n", source);
  if (const auto binary = cache_.load(key)) {
    if (Result<OwnedProgram> program = from_binary(*binary)) {
      host_.log(TENON_LOG_DEBUG, concat("opencl: kernel '", name, "' comes from the cache"));
      return program;
    }
  }
  TENON_TRY_ASSIGN(OwnedProgram program, from_source(source));
  host_.log(TENON_LOG_DEBUG, concat("opencl: kernel '", name, "' was compiled"));
  if (can_save_) save(key, program.get());
  return program;
}

Result<OwnedProgram> Programs::from_binary(const std::string& binary) const {
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  TENON_TRY_ASSIGN(OwnedProgram program,
                   make<OwnedProgram>("clCreateProgramWithBinary", clCreateProgramWithBinary,
                                      context_, 1, &device_.id, &size, &bytes, nullptr));
  TENON_TRY(compile(program.get()));
  return program;
}

Result<OwnedProgram> Programs::from_source(const std::string& source) const {
  const char* text = source.c_str();
  TENON_TRY_ASSIGN(OwnedProgram program,
                   make<OwnedProgram>("clCreateProgramWithSource", clCreateProgramWithSource,
                                      context_, 1, &text, nullptr));
  TENON_TRY(compile(program.get()));
  return program;
}

Status Programs::compile(cl_program program) const {
  const cl_int code = clBuildProgram(program, 1, &device_.id,
                                     build_options(tuning_, device_).c_str(), nullptr, nullptr);
  if (code != CL_BUILD_PROGRAM_FAILURE) return check(code, "clBuildProgram");
  const std::string log =
      text_from(clGetProgramBuildInfo, program, device_.id, CL_PROGRAM_BUILD_LOG);
  return unsupported("the driver's compiler refuses it: ", log.substr(0, 1000));
}

void Programs::save(const std::string& key, cl_program program) {
  const std::string binary = binary_of(program);
  if (binary.empty()) return;
  if (const Status stored = cache_.store(key, binary); !stored) {
    host_.log(TENON_LOG_WARNING,
              concat("opencl: built kernels are not cached: ", stored.error().message()));
    can_save_ = false;
  }
}

}  // namespace tenon::opencl
