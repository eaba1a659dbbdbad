#include "tools/jobs/cluster.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "base/installation.h"
#include "base/process/pool.h"
#include "sim/findings/text.h"

namespace ascsim::jobs {
namespace {

constexpr int kReplyMilliseconds = 200, kLeavingMilliseconds = 5000;

void warn(const std::string& text) { findings::print_problem(findings::Severity::warning, text); }

[[noreturn]] void fail(std::string_view reason) { throw Error(fmt::format("--ray: {}", reason)); }

}  // namespace

Cluster::Cluster(const std::string& address, size_t jobs)
    : relay_("cluster.py", {address, installation() / "bin/ascsim"}), jobs_(jobs) {
  while (!processors_ && process::Interruption::received() == 0) receive();
}

// The relay cancels what is under way when we hang up.
Cluster::~Cluster() {
  shutdown(relay_.socket(), SHUT_WR);
  pollfd hang_up = {relay_.socket(), 0, 0};
  poll(&hang_up, 1, kLeavingMilliseconds);
}

size_t Cluster::slots() const { return jobs_ != 0 ? jobs_ : std::max<size_t>(processors_.value_or(1), 1); }

// If the relay has gone, receive() tells why.
void Cluster::send(const Message& message) const {
  relay_.send(fmt::format("{} {} {}\n", message.kind, message.number, message.body.size()) + message.body);
}

std::optional<Cluster::Message> Cluster::receive() {
  Message message;
  size_t length = 0;
  const size_t header = received_.find('\n') + 1;
  std::istringstream(received_.substr(0, header)) >> message.kind >> message.number >> length;
  if (header == 0 || received_.size() < header + length) {
    pollfd readable = {relay_.socket(), POLLIN, 0};
    if (poll(&readable, 1, kReplyMilliseconds) <= 0) return std::nullopt;
    char buffer[1 << 16];
    const ssize_t count = read(relay_.socket(), buffer, sizeof(buffer));
    if (count <= 0 && process::Interruption::received() == 0) fail("the connection to the cluster has ended");
    received_.append(buffer, std::max<ssize_t>(count, 0));
    return std::nullopt;
  }
  message.body = received_.substr(header, length);
  received_.erase(0, header + length);
  if (message.kind == "error") fail(message.body);
  if (message.kind != "processors") return message;
  if (message.number < processors_.value_or(0)) {
    warn(fmt::format("the cluster has shrunk to {} processors; unfinished work runs again", message.number));
  }
  processors_ = message.number;
  if (message.number == 0) warn("the cluster has no processor; waiting for one");
  return std::nullopt;
}

void Cluster::run(const RemoteWork& work) {
  std::map<uint64_t, size_t> under_way;
  for (size_t next = 0;
       (next < work.count || !under_way.empty()) && process::Interruption::received() == 0 && !work.enough();) {
    // Some wait in the cluster, so that no worker idles and an autoscaler sees the demand.
    for (; next < work.count && under_way.size() < (jobs_ != 0 ? jobs_ : 2 * slots()); ++next) {
      std::optional<std::string> task = work.pack(next);
      if (!task) continue;
      under_way[next_number_] = next;
      send({"task", next_number_++, std::move(*task)});
    }
    const std::optional<Message> message = receive();
    if (!message) continue;
    if (const auto ended = under_way.extract(message->number)) {
      (message->kind == "result" ? work.deliver : work.lose)(ended.mapped(), message->body);
    }
  }
  for (const auto& [number, task] : under_way) send({"cancel", number});
}

}  // namespace ascsim::jobs
