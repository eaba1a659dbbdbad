#include "tools/report/folder.h"

#include "tools/report/json_text.h"
#include "tools/report/page.h"
#include "tools/report/trace.h"
#include "tools/report/vendor_files.h"

namespace ascsim::report {

std::vector<OutputFile> report_files(std::span<const ProfiledRun> runs) {
  const std::vector<ProfiledLaunch>& launches = runs[0].launches;
  std::string profiles;
  for (const ProfiledLaunch& launch : launches) profiles += json_text(launch.profile) + '\n';
  std::vector<OutputFile> files = summary_files(launches);
  files.push_back({"trace.json", chrome_trace(launches)});
  files.push_back({"report.html", report_page(runs)});
  files.push_back({kProfilesFile, std::move(profiles)});
  return files;
}

}  // namespace ascsim::report
