#include "tools/test/reference.h"

#include <fmt/format.h>
#include <sys/socket.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/installation.h"

namespace ascsim::test {
namespace {

using Json = nlohmann::json;

constexpr int kProtocolFormat = 2;

// A type that NumPy lacks goes as its scalars; where those are not one to an element, as a flat array.
Json describe(const op::Tensor& tensor) {
  const Scalars scalars(tensor);
  const bool complex = tensor.dtype == ge::DT_COMPLEX64 || tensor.dtype == ge::DT_COMPLEX128;
  const auto count = static_cast<int64_t>(scalars.count());
  Json json;
  json["dtype"] = name_of(complex ? tensor.dtype : scalars.dtype());
  json["shape"] = complex || count == tensor.elements() ? tensor.shape : op::Shape{count};
  json["format"] = ge::GetFormatName(tensor.format);
  json["bytes"] = tensor.bytes();
  return json;
}

Json request_for(const Reference& reference, const op::Prototype& prototype, const op::Call& call) {
  Json request;
  request["format"] = kProtocolFormat;
  request["reference"] = reference.text;
  request["msopst"] = reference.msopst;
  request["leeway"] = false;
  request["most_elements"] = 0;
  request["inputs"] = request["outputs"] = request["attributes"] = Json::array();
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    Json& input = request["inputs"].emplace_back();
    input["name"] = prototype.inputs[i].name;
    input["dynamic"] = prototype.inputs[i].presence == op::Presence::dynamic;
    input["tensors"] = Json::array();
    for (const op::Tensor& tensor : call.inputs[i]) input["tensors"].push_back(describe(tensor));
  }
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    for (size_t j = 0; j < call.outputs[i].size(); ++j) {
      const op::Parameter& output = prototype.outputs[i];
      request["outputs"].emplace_back(describe(call.outputs[i][j]))["name"] =
          output.presence == op::Presence::dynamic ? output.name + std::to_string(j) : output.name;
    }
  }
  // JSON has no infinity, so a float goes as text.
  for (size_t i = 0; i < call.attributes.size(); ++i) {
    Json& attribute = request["attributes"].emplace_back();
    attribute["name"] = prototype.attributes[i].name;
    std::visit([&](const auto& value) { attribute["value"] = value; }, call.attributes[i]);
    if (const float* const real = std::get_if<float>(&call.attributes[i]))
      attribute["real"] = fmt::format("{}", double{*real});
  }
  return request;
}

}  // namespace

void ReferenceServer::start() {
  try {
    if (!python_) python_.emplace("reference.py");
  } catch (const Error& error) {
    throw Error(fmt::format("a reference needs Python with NumPy, and {}", error.what()));
  }
}

void ReferenceServer::fail() {
  const bool late = errno == EAGAIN;
  python_.reset();
  throw Error(late ? fmt::format("the reference was still running after {:.0f} s; --timeout allows more", seconds_)
                   : fmt::format("{} ended before the reference gave a result. It needs NumPy; ASCSIM_PYTHON names "
                                 "another Python",
                                 python_program()));
}

void ReferenceServer::send(const void* data, uint64_t bytes) {
  if (!python_->send({static_cast<const char*>(data), bytes})) fail();
}

void ReferenceServer::receive(void* data, uint64_t bytes) {
  for (uint64_t done = 0; done < bytes;) {
    errno = 0;
    const ssize_t count = recv(python_->socket(), static_cast<char*>(data) + done, bytes - done, 0);
    if (count <= 0 && errno != EINTR) fail();
    done += std::max<ssize_t>(count, 0);
  }
}

std::string ReferenceServer::receive_header() {
  uint32_t length = 0;
  receive(&length, sizeof(length));
  std::string line(length, 0);
  receive(line.data(), length);
  return line;
}

Expected ReferenceServer::evaluate(const Reference& reference, const op::Prototype& prototype, const op::Call& call,
                                   double seconds, int64_t most_elements) {
  Json request = request_for(reference, prototype, call);
  request["most_elements"] = most_elements;
  return exchange(reference, request, call, seconds);
}

Expected ReferenceServer::leeway(const Reference& reference, const op::Prototype& prototype, const op::Call& call,
                                 const Demands& demands, double seconds) {
  Json request = request_for(reference, prototype, call);
  request.update({{"leeway", true}, {"unusual", demands.unusual}, {"ties", demands.ties}, {"rounds", demands.rounds}});
  return exchange(reference, request, call, seconds);
}

Expected ReferenceServer::exchange(const Reference& reference, const Json& request, const op::Call& call,
                                   double seconds) {
  start();
  seconds_ = std::ceil(seconds);
  const timeval limit = {static_cast<time_t>(seconds_), 0};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(python_->socket(), SOL_SOCKET, option, &limit, sizeof(limit));

  const std::string line = request.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n';
  send(line.data(), line.size());
  for (const auto& tensors : call.inputs) {
    for (const op::Tensor& tensor : tensors) send(tensor.data, tensor.bytes());
  }

  const Json answer = Json::parse(receive_header());
  if (answer.contains("unusable")) {
    throw Error(
        fmt::format("cannot use the reference '{}': {}", reference.text, answer["unusable"].get<std::string>()));
  }
  Expected expected = {HostCall(call),
                       answer.value("error", ""),
                       answer.value("divides_by_zero", false),
                       answer.value("overflows", false),
                       answer.value("too_large", false),
                       answer.value("precise_near_zero", false)};
  if (!expected.error.empty()) return expected;
  size_t next = 0;
  for (auto& tensors : expected.call.outputs) {
    for (op::Tensor& tensor : tensors) {
      const Json& output = answer["outputs"][next++];
      tensor.data = nullptr;
      if (output.is_null()) continue;

      const auto bytes = output["bytes"].get<uint64_t>();
      op::Tensor storage = {ge::DT_UINT8, ge::FORMAT_ND, {static_cast<int64_t>(bytes)}};
      if (request["leeway"] == true) tensor.dtype = ge::DT_DOUBLE;
      if (describe(tensor)["shape"] != output["shape"]) tensor.shape = output["shape"].get<op::Shape>();
      expected.call.allocate(storage);
      receive(tensor.data = storage.data, bytes);
      if (bytes != tensor.bytes())
        expected.error = fmt::format("a {} output must be a flat array of its scalars", name_of(tensor.dtype));
    }
  }
  return expected;
}

}  // namespace ascsim::test
