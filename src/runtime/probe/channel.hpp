#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

// Messages between a remote context and the helper that serves it. Both ends run on one machine,
// so a plain value travels as its bytes.
namespace kernwell::detail {

// A request is a Call, the number of a context, and the arguments of Context's method of that name.
// The driver's objects travel as numbers, with 0 for null. `release` gets no reply.
enum class Call {
  partition,
  free_bytes,
  allocate,
  preamble,
  build_identity,
  build,
  load,
  rejected_options,
  options_for,
  float_claims,
  find_kernel,
  create_queue,
  write,
  read,
  zero,
  launch,
  finish,
  record,
  wait_on_host,
  wait_on_queue,
  seconds_between,
  release
};

// A reply is `done` and the result, or else the type of an exception, its code and its message.
enum class Outcome { done, device_error, compile_error, out_of_memory, usage_error };

using ObjectId = std::uint64_t;

// One end of a stream socket, which it closes.
class Channel {
 public:
  // `while_waiting` is called several times a second while the other end is busy, and may throw.
  explicit Channel(int socket, std::function<void()> while_waiting = {});
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  // False or unset if the other end has gone.
  bool send(std::string_view message);
  std::optional<std::string> receive();
  std::optional<std::string> receive_bytes(std::size_t count);

 private:
  bool send_bytes(std::string_view bytes);
  bool can_retry(short event);

  int socket_;
  std::function<void()> while_waiting_;
};

template <class T>
void append_to(std::string& message, const T& value) {
  if constexpr (std::is_convertible_v<T, std::string_view>) {
    append_to(message, value.size());
    message.append(value);
  } else if constexpr (std::is_trivially_copyable_v<T>) {
    message.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else {
    append_to(message, value.size());
    for (const auto& element : value) append_to(message, element);
  }
}

// Takes plain values, strings, and vectors of these.
template <class... Values>
std::string message_of(const Values&... values) {
  std::string message;
  (append_to(message, values), ...);
  return message;
}

class MessageReader {
 public:
  explicit MessageReader(std::string message) : message_(std::move(message)) {}

  template <class T>
  T get() {
    T value{};
    if constexpr (std::is_same_v<T, std::string>) {
      value = take(get<std::size_t>());
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    } else {
      value.resize(get<std::size_t>());
      for (auto& element : value) element = get<typename T::value_type>();
    }
    return value;
  }

  // Reads in order, which the arguments of a call would not.
  template <class... T>
  std::tuple<T...> get_each() {
    return std::tuple<T...>{get<T>()...};
  }

 private:
  std::string_view take(std::size_t bytes) {
    const std::string_view taken = std::string_view(message_).substr(read_, bytes);
    read_ += taken.size();
    return taken;
  }

  std::string message_;
  std::size_t read_ = 0;
};

}  // namespace kernwell::detail
