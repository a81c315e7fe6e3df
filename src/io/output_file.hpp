#pragma once

#include <filesystem>
#include <fstream>
#include <future>
#include <initializer_list>
#include <string>

namespace kernwell::io {

// Writes a file atomically, through a temporary file that is removed on failure.
// "-", devices and pipes are written directly.
class OutputFile {
 public:
  // Throws FileError if the file cannot be made.
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() { discard_draft(); }

  // Tests that `path` can be written: throws as the constructor would, and leaves no file.
  static void check(const std::string& path);
  // For the command, since a library must leave signals to its program. From then on, a signal
  // removes the temporary file too, and only one OutputFile may exist at a time.
  static void allow_signal_handlers();
  // Removes the temporary file, for a process that ends without unwinding. Async-signal-safe.
  static void abandon();
  std::ostream& stream();
  // For long files: a failed write throws FileError at once, and writeback starts before commit().
  void append(std::string_view bytes);
  // For a format that must seek: the temporary file, to be read and written in place of stream();
  // or -1 if the output is written directly. Its user calls start_saving() as append() does.
  [[nodiscard]] int descriptor() const { return descriptor_; }
  void start_saving(std::size_t new_bytes);
  // Throws FileError if any write failed.
  void commit();

 private:
  void open_draft();
  void discard_draft();
  [[noreturn]] void fail();

  std::string path_;
  bool is_standard_output_;
  std::filesystem::path destination_;
  std::string draft_;
  int descriptor_ = -1;  // Of the temporary file.
  std::size_t unsaved_bytes_ = 0;
  std::future<int> saving_;
  bool is_nameless_ = false;
  std::ofstream file_;
};

bool names_standard_output(const std::string& path);

// The canonical path, even of a file that does not exist yet, so that paths can be compared.
std::filesystem::path resolved(const std::string& path);

// Throws UsageError if both name one file.
void protect_input(const std::string& input, const std::string& output);

// Installs `handler`, except for signals that are already ignored, as under nohup.
void handle_signals(std::initializer_list<int> signal_numbers, void (*handler)(int));

}  // namespace kernwell::io
