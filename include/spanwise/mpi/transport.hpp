#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <string_view>
#include <utility>

#include "../core/error.hpp"
#include "../memory/vector.hpp"

// Values and ranges as the bytes that MPI carries.

namespace spanwise::detail::mpi {

/// MPI returns an error only if the user's communicator asks it to.
inline void check(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> reason{};
  int length = 0;
  MPI_Error_string(status, reason.data(), &length);
  throw error(text("MPI failed: ", reason.data()));
}

/// MPI counts in `int`, so longer runs are made of blocks of this size.
inline constexpr std::int64_t block_bytes = std::int64_t{1} << 30;

/// A datatype for a run of bytes of any length, at any distance from a buffer's start.
class byte_type {
 public:
  explicit byte_type(interval bytes) {
    MPI_Datatype block = MPI_DATATYPE_NULL;
    check(MPI_Type_contiguous(static_cast<int>(block_bytes), MPI_BYTE, &block));
    const std::int64_t rest = bytes.size() % block_bytes;
    std::array counts{static_cast<int>(bytes.size() / block_bytes), static_cast<int>(rest)};
    std::array<MPI_Aint, 2> starts{bytes.first, bytes.last - rest};
    std::array<MPI_Datatype, 2> types{block, MPI_BYTE};
    const std::size_t first = counts[0] == 0 ? 1 : 0;
    check(MPI_Type_create_struct(static_cast<int>(2 - first), &counts[first], &starts[first],
                                 &types[first], &handle_));
    check(MPI_Type_commit(&handle_));
    MPI_Type_free(&block);
  }
  byte_type(byte_type&& other) noexcept
      : handle_(std::exchange(other.handle_, MPI_DATATYPE_NULL)) {}
  byte_type& operator=(byte_type&&) = delete;

  /// Messages in flight keep their type.
  ~byte_type() {
    if (handle_ != MPI_DATATYPE_NULL) MPI_Type_free(&handle_);
  }

  [[nodiscard]] MPI_Datatype get() const { return handle_; }

 private:
  MPI_Datatype handle_ = MPI_DATATYPE_NULL;
};

/// Host memory that is aligned for any element, and not initialised.
class buffer {
 public:
  buffer() = default;
  explicit buffer(std::int64_t bytes)
      : owner_(make_residency(bytes, std::array<std::byte, 1>{})), data_(owner_->host()) {}

  [[nodiscard]] std::byte* data() const { return data_; }

  template <class T>
  [[nodiscard]] std::span<T> as() const {
    return {reinterpret_cast<T*>(data_), static_cast<std::size_t>(owner_->size()) / sizeof(T)};
  }

 private:
  std::shared_ptr<residency> owner_;
  std::byte* data_ = nullptr;
};

template <class T>
consteval bool can_travel() {
  static_assert(device_value<T>,
                "spanwise: use a trivially copyable type here: it travels between ranks as bytes");
  return true;
}

template <class T>
T from_bytes(const std::byte* bytes) {
  alignas(T) std::array<std::byte, sizeof(T)> held;
  std::memcpy(held.data(), bytes, sizeof(T));
  return *std::launder(reinterpret_cast<const T*>(held.data()));
}

}  // namespace spanwise::detail::mpi
