#include "io/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <iostream>
#include <kernwell/error.hpp>
#include <random>
#include <utility>

#include "base/threads.hpp"

namespace kernwell::io {
namespace {

namespace fs = std::filesystem;

// The temporary file (the "draft"). It is global so that a signal handler can reach it.
std::atomic<const char*> draft_to_remove = nullptr;

extern "C" void remove_draft_and_die(int signal_number) {
  OutputFile::abandon();
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

bool may_handle_signals = false;

void remove_on_signals(const char* draft) {
  if (!may_handle_signals) return;
  draft_to_remove = draft;
  handle_signals({SIGINT, SIGTERM, SIGHUP, SIGPIPE}, remove_draft_and_die);
  std::signal(SIGXFSZ, SIG_IGN);  // So that a size limit is a failed write, with a message.
}

bool is_in_descriptor_folder(const fs::path& path) {
  std::error_code absent;
  return fs::equivalent(path.parent_path(), "/proc/self/fd", absent);
}

// Writing through a link replaces what it points to, even if that does not exist yet. The links of
// open descriptors, as behind /dev/stderr, are not followed: the caller holds that file open.
fs::path follow_links(fs::path path) {
  constexpr int max_links = 40;
  std::error_code error;
  for (int i = 0; i < max_links && is_symlink(path, error) && !is_in_descriptor_folder(path); ++i) {
    path = path.parent_path() / read_symlink(path, error);
  }
  return path;
}

// Gives the temporary file the owner, group and permissions of the file that it replaces, as far as
// this user and the file system allow.
void copy_access(const fs::path& replaced, int draft) {
  struct stat old {};
  if (stat(replaced.c_str(), &old) != 0) return;
  const bool keeps_group = fchown(draft, old.st_uid, old.st_gid) == 0 ||
                           fchown(draft, static_cast<uid_t>(-1), old.st_gid) == 0;
  // If the group changes, the new one gets only permissions that all other users had.
  const mode_t withheld = keeps_group ? 0 : S_IRWXG & ~(old.st_mode << 3);
  fchmod(draft, old.st_mode & ALLPERMS & ~withheld);
  // With an access control list, the group's bits are only its mask.
  constexpr const char* list_name = "system.posix_acl_access";
  std::array<char, 4096> list{};
  const ssize_t size = getxattr(replaced.c_str(), list_name, list.data(), list.size());
  if (size > 0 && keeps_group)
    fsetxattr(draft, list_name, list.data(), static_cast<std::size_t>(size), 0);
}

std::string path_of_descriptor(int descriptor) {
  return fmt::format("/proc/self/fd/{}", descriptor);
}

}  // namespace

void handle_signals(std::initializer_list<int> signal_numbers, void (*handler)(int)) {
  for (const int signal_number : signal_numbers) {
    if (std::signal(signal_number, handler) == SIG_IGN) std::signal(signal_number, SIG_IGN);
  }
}

bool names_standard_output(const std::string& path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1";
}

OutputFile::OutputFile(std::string path)
    : path_(std::move(path)), is_standard_output_(names_standard_output(path_)) {
  if (is_standard_output_) return;
  std::error_code error;
  const fs::file_status existing = fs::status(path_, error);
  if ((exists(existing) && !is_regular_file(existing)) ||
      is_in_descriptor_folder(follow_links(path_))) {
    file_.open(path_, std::ios::binary | std::ios::app);
  } else if (!exists(existing) || access(path_.c_str(), W_OK) == 0) {
    open_draft();
  }
  if (!file_.is_open()) fail();
}

void OutputFile::allow_signal_handlers() { may_handle_signals = true; }

void OutputFile::abandon() {
  if (const char* draft = draft_to_remove.load()) unlink(draft);
}

void OutputFile::check(const std::string& path) {
  // A named pipe is not tried, since closing it would give its reader an end of file.
  std::error_code absent;
  if (!names_standard_output(path) && !fs::is_fifo(path, absent)) const OutputFile trial(path);
}

void OutputFile::open_draft() {
  destination_ = follow_links(path_);
  std::random_device random;
  draft_ = destination_.parent_path() / fmt::format(".kernwell-{:08x}{:08x}", random(), random());
  remove_on_signals(draft_.c_str());
  constexpr mode_t for_all = 0666;
  // Where O_TMPFILE works, the file has no name until commit(), so even SIGKILL leaves nothing.
  descriptor_ =
      open((destination_.parent_path() / ".").c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, for_all);
  if (descriptor_ >= 0) file_.open(path_of_descriptor(descriptor_), std::ios::binary);
  is_nameless_ = file_.is_open();
  if (!is_nameless_) {
    if (descriptor_ >= 0) close(descriptor_);
    descriptor_ = open(draft_.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, for_all);
    file_.open(draft_, std::ios::binary);
  }
  copy_access(destination_, descriptor_);
}

void OutputFile::append(std::string_view bytes) {
  // On ext4, writing into allocated space is faster. If this fails, the write still works.
  constexpr std::size_t worth_allocating = std::size_t{1} << 20;
  if (descriptor_ >= 0 && bytes.size() >= worth_allocating)
    fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, lseek(descriptor_, 0, SEEK_END), std::ssize(bytes));
  if (!(stream() << bytes)) fail();
  start_saving(bytes.size());
}

void OutputFile::start_saving(std::size_t new_bytes) {
  constexpr std::size_t worth_saving = std::size_t{32} << 20;
  unsaved_bytes_ += new_bytes;
  if (descriptor_ < 0 || unsaved_bytes_ < worth_saving ||
      (saving_.valid() && saving_.wait_for(std::chrono::seconds(0)) != std::future_status::ready))
    return;
  unsaved_bytes_ = 0;
  saving_ = detail::start_or_defer(
      [file = descriptor_] { return sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE); });
}

std::ostream& OutputFile::stream() { return is_standard_output_ ? std::cout : file_; }

void OutputFile::commit() {
  if (!stream().flush()) fail();
  if (is_standard_output_) return;
  file_.close();
  if (!file_) fail();
  if (draft_.empty()) return;
  // Without this, a crash just after the rename could leave an empty file in the old one's place.
  if (fsync(descriptor_) != 0) fail();
  if (is_nameless_ && linkat(AT_FDCWD, path_of_descriptor(descriptor_).c_str(), AT_FDCWD,
                             draft_.c_str(), AT_SYMLINK_FOLLOW) != 0)
    fail();
  if (std::rename(draft_.c_str(), destination_.c_str()) != 0) fail();
  draft_to_remove = nullptr;
  draft_.clear();
}

void OutputFile::discard_draft() {
  if (!draft_.empty()) unlink(draft_.c_str());
  saving_ = {};
  if (descriptor_ >= 0) close(std::exchange(descriptor_, -1));
  draft_to_remove = nullptr;
}

void OutputFile::fail() {
  const std::string reason = std::generic_category().message(errno);
  discard_draft();
  throw FileError(fmt::format("cannot write {}: {}",
                              is_standard_output_ ? "to standard output" : path_, reason));
}

fs::path resolved(const std::string& path) {
  std::error_code unknown;
  const fs::path whole = fs::weakly_canonical(fs::absolute(follow_links(path), unknown), unknown);
  return unknown ? fs::path(path) : whole;
}

void protect_input(const std::string& input, const std::string& output) {
  std::error_code absent;
  if (!names_standard_output(output) && fs::is_regular_file(output, absent) &&
      fs::equivalent(input == "-" ? "/dev/stdin" : input, output, absent)) {
    throw UsageError(
        fmt::format("the output {} names the input file; choose another name", output));
  }
}

}  // namespace kernwell::io
