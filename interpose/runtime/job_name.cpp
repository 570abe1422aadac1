#include "interpose/runtime/job_name.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <fstream>
#include <vector>

#include "interpose/runtime/clock.hpp"
#include "interpose/runtime/hash.hpp"
#include "interpose/runtime/options.hpp"

namespace mpireq::runtime {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

int parent_of(int pid) {
  std::ifstream status(fmt::format("/proc/{}/status", pid));
  for (std::string key; status >> key;) {
    if (key == "PPid:" && status >> pid) return pid;
  }
  return 0;
}

// Hydra tells its ranks no job id. But their ancestor on each host is a proxy whose arguments name
// the launcher's address and the process group, which differs for a spawned job.
std::string hydra_job() {
  for (int pid = getppid(); pid > 1; pid = parent_of(pid)) {
    std::ifstream arguments(fmt::format("/proc/{}/cmdline", pid));
    std::string word;
    if (!std::getline(arguments, word, '\0') || !word.ends_with("pmi_proxy")) continue;
    std::string job;
    for (std::string option; std::getline(arguments, word, '\0'); option = word) {
      if (option == "--control-port" || option == "--upstream-port" || option == "--pgid") {
        job += word + ' ';
      }
    }
    return job;
  }
  return "";
}

std::string launcher_job() {
  const bool pmi = !variable("PMI_RANK").empty() || !variable("PMI_ID").empty();
  if (std::string job = pmi ? hydra_job() : ""; !job.empty()) return job;
  if (const std::string intel = pmi ? variable("I_MPI_HYDRA_UUID") : ""; !intel.empty()) {
    return intel + ' ' + variable("HYDRA_BSTRAP_PGID");
  }
  // Nothing is added to these: mpirun starts its daemons on other nodes with srun, so Slurm's step
  // id reaches only some of the ranks.
  std::string job = variable("PMIX_NAMESPACE") + variable("OMPI_MCA_orte_precondition_transports");
  if (!job.empty()) return job;
  for (const char* name : {"PMI_JOBID", "PALS_APID", "ALPS_APP_ID", "FLUX_JOB_ID"}) {
    job += variable(name);
  }
  if (!variable("SLURM_STEP_ID").empty()) {
    job += variable("SLURM_JOB_ID") + '.' + variable("SLURM_STEP_ID");
  }
  if (!job.empty()) return job;
  // An unknown launcher: its ranks have at least the run in common, or their parent on one host.
  if (pmi) return options().run.empty() ? fmt::format("{} {}", host_name(), getppid()) : "run";
  return fmt::format("{} {} {}", host_name(), getpid(), nanoseconds(CLOCK_REALTIME));
}

}  // namespace

const std::string& job_name() {
  static const std::string* const name =
      new std::string(fmt::format("{:010x}", hash(options().run, launcher_job()) >> 24));
  return *name;
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace mpireq::runtime
