#include "translator/files.h"

#include "compiler/request.h"

namespace ascsim::translator {
namespace {

namespace vfs = llvm::vfs;

// Holds the very bytes whose digest was noted, whatever happens to the file meanwhile.
class HeldFile : public vfs::File {
 public:
  HeldFile(vfs::Status status, std::unique_ptr<llvm::MemoryBuffer> text)
      : status_(vfs::Status::copyWithNewSize(status, text->getBufferSize())), text_(std::move(text)) {}

  llvm::ErrorOr<vfs::Status> status() override { return status_; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, int64_t /*size*/,
                                                               bool /*terminated*/, bool /*is_volatile*/) override {
    return llvm::MemoryBuffer::getMemBufferCopy(text_->getBuffer(), name);
  }
  std::error_code close() override { return {}; }

 private:
  vfs::Status status_;
  std::unique_ptr<llvm::MemoryBuffer> text_;
};

class WatchedFiles : public vfs::ProxyFileSystem {
 public:
  using Makers = std::map<std::string, std::function<std::string()>>;
  WatchedFiles(Consulted& consulted, Makers makers)
      : ProxyFileSystem(vfs::getRealFileSystem()), consulted_(consulted), makers_(std::move(makers)) {}

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    if (is_made(path.str())) return made_.status(path);
    llvm::ErrorOr<vfs::Status> found = ProxyFileSystem::status(path);
    consulted_.add(path.str(), found ? compiler::kPresent : compiler::kAbsent);
    return found;
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    const std::string name = path.str();
    if (is_made(name)) return made_.openFileForRead(path);
    auto file = ProxyFileSystem::openFileForRead(path);
    const llvm::ErrorOr<vfs::Status> found = file ? (*file)->status() : file.getError();
    if (name.ends_with(".pch")) return file;
    if (!found || !found->isRegularFile()) {
      consulted_.add(name, found ? compiler::kPresent : compiler::kAbsent);
      return file;
    }
    auto text = (*file)->getBuffer(path, -1, true, true);
    if (!text) return text.getError();
    consulted_.add(name, compiler::digest_of_text((*text)->getBuffer()));
    return std::make_unique<HeldFile>(*found, std::move(*text));
  }

 private:
  bool is_made(const std::string& path) {
    const auto maker = makers_.find(path);
    if (maker != makers_.end() && maker->second) {
      made_.addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(std::exchange(maker->second, nullptr)()));
    }
    return maker != makers_.end();
  }

  Consulted& consulted_;
  Makers makers_;
  vfs::InMemoryFileSystem made_;
};

}  // namespace

void Consulted::add(const std::string& path, std::string_view state) {
  const std::lock_guard lock(mutex_);
  std::string& known = states_[path];
  if (known.empty() || known == compiler::kPresent) known = state;
}

std::string Consulted::text() const {
  std::string entries;
  for (const auto& [path, state] : states_) entries.append(state).append(" ").append(path).push_back('\0');
  return entries;
}

llvm::IntrusiveRefCntPtr<vfs::FileSystem> watched_files(Consulted& consulted, std::function<std::string()> directives,
                                                        std::function<std::string()> appendix) {
  return llvm::makeIntrusiveRefCnt<WatchedFiles>(
      consulted, WatchedFiles::Makers{{kDirectivesFile, std::move(directives)}, {kAppendixFile, std::move(appendix)}});
}

}  // namespace ascsim::translator
