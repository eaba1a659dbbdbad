#include "timing/report/folder.h"

#include "timing/report/json_text.h"
#include "timing/report/page.h"
#include "timing/report/trace.h"
#include "timing/report/vendor_files.h"

namespace ascsim::timing {

std::vector<OutputFile> report_files(std::span<const Run> runs) {
  const std::vector<Launch>& launches = runs[0].launches;
  std::string profiles;
  for (const Launch& launch : launches) profiles += json_text(launch.profile) + '\n';
  std::vector<OutputFile> files = summary_files(launches);
  files.push_back({"trace.json", chrome_trace(launches)});
  files.push_back({"report.html", report_page(runs)});
  files.push_back({kProfilesFile, std::move(profiles)});
  return files;
}

}  // namespace ascsim::timing
