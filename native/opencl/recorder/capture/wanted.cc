#include "wanted.h"

#include <algorithm>
#include <sstream>

#include "shared/recorder/settings.h"

namespace clscope::recorder {
namespace {

Wanted readWanted() {
  Wanted result;
  const std::string_view onlyRank = variable("CLSCOPE_CAPTURE_RANK");
  if (!onlyRank.empty() && onlyRank != rank()) return result;
  std::istringstream launches(variable("CLSCOPE_CAPTURE_LAUNCHES"));
  for (WantedLaunch each; launches >> each.kernel >> each.number; ++each.index) {
    result.launches.push_back(each);
  }
  std::istringstream commands(variable("CLSCOPE_CAPTURE_COMMANDS"));
  commands >> result.firstCommand >> result.commandCount;
  result.refusesBinaries = *variable("CLSCOPE_CAPTURE_REFUSE_BINARIES") != '\0';
  return result;
}

}  // namespace

bool Wanted::needsArgumentsOf(std::string_view kernel) const {
  return commandCount > 0 || std::ranges::any_of(launches, [&](const WantedLaunch& launch) {
           return launch.kernel == asWritten(kernel);
         });
}

const Wanted& wanted() {
  // Never destroyed: a program's own destructors may call OpenCL after ours have run.
  static const auto* const values = new Wanted(readWanted());
  return *values;
}

std::string_view asWritten(std::string_view name) {
  constexpr std::string_view kPrefix = "_cl_";
  return name.starts_with(kPrefix) ? name.substr(kPrefix.size()) : name;
}

}  // namespace clscope::recorder
