#pragma once

#include <stdexcept>
#include <string>

namespace kernwell {

/// The base of everything Kernwell throws. The message says what failed, where, and what to do.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument or option that the call cannot accept.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A file that cannot be read, understood or written.
class FileError : public Error {
 public:
  using Error::Error;
};

/// The caller asked for a stop through Monitor::stop.
class Stopped : public Error {
 public:
  Stopped() : Error("stopped on request") {}
};

/// A device or its driver is missing or has failed.
class DeviceError : public Error {
 public:
  explicit DeviceError(const std::string& message, int code = 0) : Error(message), code_(code) {}

  /// The driver's own status (a CUresult or cl_int), or 0 if no driver call failed.
  [[nodiscard]] int code() const noexcept { return code_; }

 private:
  int code_;
};

/// A kernel's source did not compile. The message holds the compiler's log.
class CompileError : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// The job does not fit the device's memory. The message gives the bytes needed and free.
class OutOfMemoryError : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

}  // namespace kernwell
