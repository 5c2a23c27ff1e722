// Tests HEFT's simulation and search, on workloads whose best times can be computed by hand.
#include "schedule/heft.hpp"

#include <random>

#include "must.hpp"

namespace tenon::core::test {
namespace {

constexpr BackendId host(0);
constexpr BackendId device(1);

// A host and a device whose copies take 1 us per byte. Job n produces datum n + 1.
struct Machine {
  explicit Machine(bool is_parallel, double input_bytes = 10) {
    workload.devices.push({});
    workload.devices.push({&costs, is_parallel ? 1U : 0U});
    workload.data.push({input_bytes, true, {}, host});
  }

  DatumId job(double host_us, double device_us, std::vector<DatumId> inputs, double bytes = 10) {
    Job added{{}, std::move(inputs)};
    added.us.push(host_us);
    added.us.push(device_us);
    const DatumId result = workload.data.push({bytes, true, workload.jobs.push(std::move(added))});
    workload.outputs = {{result, host}};
    return result;
  }

  // Simulates an assignment that has one letter per job: h for the host, d for the device.
  double us(std::string_view sites) const {
    Assignment assignment;
    for (const char site : sites) assignment.push(site == 'h' ? host : device);
    return simulate(workload, assignment);
  }

  static std::string letters(const Assignment& assignment) {
    std::string sites;
    for (const BackendId site : assignment) sites += site == host ? 'h' : 'd';
    return sites;
  }

  BackendCosts costs{.copy_in = {{1, 1}}, .copy_out = {{1, 1}}};
  Workload workload;
  DatumId input{0};
};

void add_fork(Machine& m) { m.job(1, 1, {m.job(100, 100, {m.input}), m.job(200, 200, {m.input})}); }

TEST_CASE("Serial execution takes the sum of kernels and copies, and copies each value once") {
  Machine m(false);
  add_fork(m);
  CHECK(m.us("hhh") == 301);
  CHECK(m.us("ddd") == 10 + 301 + 10);
  CHECK(m.us("dhd") == 10 + 301 + 10 + 10);
}

TEST_CASE("A device runs in parallel with the host, and does its own copies") {
  Machine m(true);
  add_fork(m);
  CHECK(m.us("hhh") == 301);
  CHECK(m.us("dhh") == 200 + 1);
  CHECK(m.us("hdh") == 10 + 200 + 10 + 1);
  CHECK(Machine::letters(find_assignment(m.workload)) == "dhh");
}

TEST_CASE("A device that uses the host's cores gains only their spare capacity") {
  Machine m(true);
  add_fork(m);
  m.workload.devices[host].host_share = 0.75;
  m.workload.devices[device].host_share = 1;
  CHECK(m.us("dhh") == 100 + 201 * 0.75);
}

TEST_CASE("A device with another channel order pays for a transpose each way") {
  Machine m(false);
  m.costs.kernels[{"Transpose", "float32"}] = {{20, 7}};
  m.workload.devices[device].transposes = true;
  m.job(100, 50, {m.input});
  CHECK(m.us("d") == 10 + 7 + 50 + 10 + 7);
}

TEST_CASE("Earliest finish schedules the longest branch first, and skips unsupported devices") {
  Machine m(true);
  m.job(1, never, {m.job(100, 80, {m.input}), m.job(200, 150, {m.input})});
  CHECK(Machine::letters(earliest_finish(m.workload)) == "hdh");
}

TEST_CASE("The search offloads a chain of jobs that only together outweigh the copies") {
  Machine m(false, 50);
  DatumId last = m.job(10, 500, {m.input}, 50);
  for (int i = 0; i < 3; ++i) last = m.job(50, 10, {last}, 50);  // Saves 120 for copies of 100.
  last = m.job(10, 500, {last}, 50);
  for (int i = 0; i < 2; ++i) last = m.job(50, 10, {last}, 50);  // Would save only 80.
  CHECK(Machine::letters(earliest_finish(m.workload)) == "hhhhhhh");
  CHECK(Machine::letters(find_assignment(m.workload)) == "hdddhhh");
}

TEST_CASE("On small random graphs the search is close to the best of all assignments") {
  constexpr size_t jobs = 7;
  constexpr uint32_t graphs = 20;
  double excess = 0;
  for (uint32_t seed = 0; seed < graphs; ++seed) {
    std::mt19937 random(seed);
    const auto time = [&] { return static_cast<double>(20 + random() % 100); };
    Machine m(seed % 2 == 0);
    for (size_t i = 1; i <= jobs; ++i) {
      const std::vector inputs{DatumId(random() % i), DatumId(random() % i)};
      const double host_us = time();
      m.job(host_us, time(), inputs);
    }
    double least = never;
    for (size_t bits = 0; bits < 1U << jobs; ++bits) {
      std::string sites;
      for (size_t i = 0; i < jobs; ++i) sites += ((bits >> i) & 1U) != 0 ? 'd' : 'h';
      least = std::min(least, m.us(sites));
    }
    excess += simulate(m.workload, find_assignment(m.workload)) / least - 1;
  }
  CHECK(excess / graphs < 0.02);
}

TEST_CASE("Ten thousand jobs in pairs of equal branches are shared between host and device") {
  Machine m(true, 1);
  DatumId last = m.input;
  constexpr int blocks = 3334;
  for (int i = 0; i < blocks; ++i)
    last = m.job(1, 1, {m.job(100, 100, {last}, 1), m.job(100, 100, {last}, 1)}, 1);
  CHECK(simulate(m.workload, find_assignment(m.workload)) <= blocks * (100 + 2 + 1) + 1);
}

}  // namespace
}  // namespace tenon::core::test
