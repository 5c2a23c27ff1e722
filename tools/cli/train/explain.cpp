#include "commands/commands.hpp"
#include "reports/explain_report.hpp"
#include "train/job.hpp"

namespace tenon::cli {

Result<std::string> explain_training(const Invocation& invocation, const Settings& settings) {
  TENON_TRY_ASSIGN(Job job, Job::prepare(settings, invocation.verbose, MissingInputs::generate));
  if (invocation.output) TENON_TRY(job.check_destination(*invocation.output));
  TENON_TRY_ASSIGN(const std::string plan, job.plan());
  const Signature signature = job.trainer.signature();
  const Json ports{{"inputs", ports_json(signature.inputs(), signature.inputs())},
                   {"outputs", ports_json(signature.outputs(), signature.outputs())},
                   {"state", Json::array()},
                   {"parameters", ports_json(signature.states(), signature.states())},
                   {"trained_count", job.trained_count()}};
  TENON_TRY_ASSIGN(std::string report,
                   explain_report(invocation, settings, ports, Json::parse(plan)));
  job.print_notes();
  return report;
}

}  // namespace tenon::cli
