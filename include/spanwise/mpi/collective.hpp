#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "group.hpp"

namespace spanwise::detail::mpi {

/// An exception on its way to the other ranks.
class travelling_error {
 public:
  travelling_error() = default;

  explicit travelling_error(const std::exception_ptr& failure) {
    try {
      std::rethrow_exception(failure);
    } catch (const std::exception& thrown) {
      std::string_view(thrown.what()).copy(message_.data(), message_.size() - 1);
      const std::array matches{is<no_device>(thrown),    is<argument_error>(thrown),
                               is<body_error>(thrown),   is<index_error>(thrown),
                               is<stopped>(thrown),      is<build_error>(thrown),
                               is<device_error>(thrown), is<data_lost>(thrown)};
      type_ = static_cast<type>(std::ranges::find(matches, true) - matches.begin());
    } catch (...) {
      std::string_view("an exception that is not a std::exception")
          .copy(message_.data(), message_.size() - 1);
    }
  }

  [[noreturn]] void raise(int origin) const {
    const std::string said = text("on rank ", origin, ": ", message_.data());
    switch (type_) {
      case type::no_device: throw no_device(said);
      case type::argument: throw argument_error(said);
      case type::body: throw body_error(said);
      case type::index: throw index_error(said);
      case type::stopped: throw stopped();
      case type::build: throw build_error(text("rank ", origin), message_.data(), "");
      case type::device: throw device_error(said);
      case type::lost: throw data_lost(said);
      default: throw error(said);
    }
  }

 private:
  enum class type : std::uint8_t {
    no_device,
    argument,
    body,
    index,
    stopped,
    build,
    device,
    lost,
    other
  };

  template <class Error>
  static bool is(const std::exception& thrown) {
    return dynamic_cast<const Error*>(&thrown) != nullptr;
  }

  type type_ = type::other;
  std::array<char, 4095> message_{};
};

/// One call that all ranks make. A rank that fails skips its work but none of its messages, until
/// the next `agree` or `gather` throws on every rank.
class collective {
 public:
  explicit collective(MPI_Comm users) : group_(group::of(users)) {}

  [[nodiscard]] MPI_Comm comm() const { return group_.comm; }
  [[nodiscard]] std::size_t rank() const { return static_cast<std::size_t>(group_.rank); }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(group_.size); }
  [[nodiscard]] speedometer& speed() const { return group_.speed; }
  [[nodiscard]] bool has_failed() const { return failure_ != nullptr; }

  void attempt(function_ref<void()> local_work) {
    if (failure_) return;
    try {
      local_work();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  void agree() {
    int first = failure_ ? group_.rank : group_.size;
    check(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm()));
    if (first < group_.size) raise(first);
  }

  /// Every rank's value, in rank order.
  template <class T>
  std::vector<std::optional<T>> gather(const std::optional<T>& own) {
    static_assert(can_travel<T>());
    const std::vector<std::byte> records = gather_records(own ? &*own : nullptr, sizeof(T));
    std::vector<std::optional<T>> values(size());
    for (std::size_t from = 0; from < size(); ++from) {
      const std::byte* const record = &records[from * (1 + sizeof(T))];
      if (*record == present) values[from].emplace(from_bytes<T>(record + 1));
    }
    return values;
  }

  /// Sends `sent[k]` of `from` to rank k, and puts what rank k sends in `received[k]` of `to`.
  /// The intervals count elements of `element_size`.
  void exchange(const void* from, std::span<const interval> sent, void* to,
                std::span<const interval> received, std::int64_t element_size) const {
    std::vector<byte_type> owned;
    std::vector<MPI_Datatype> types;
    std::vector<int> counts;
    for (const auto& side : {sent, received}) {
      for (const interval part : side) {
        const interval bytes{part.first * element_size, part.last * element_size};
        counts.push_back(part.empty() ? 0 : 1);
        types.push_back(part.empty() ? MPI_BYTE : owned.emplace_back(bytes).get());
      }
    }
    const std::vector<int> zeros(size());
    // MPI refuses equal buffers, as those of an empty part would be.
    std::array<std::byte, 2> unused{};
    check(MPI_Alltoallw(from != nullptr ? from : unused.data(), counts.data(), zeros.data(),
                        types.data(), to != nullptr ? to : &unused[1], &counts[size()],
                        zeros.data(), &types[size()], comm()));
  }

 private:
  static constexpr std::byte present{1};
  static constexpr std::byte failed{2};

  /// A record is a rank's state, and then its value.
  std::vector<std::byte> gather_records(const void* own, std::size_t value_size) {
    const std::size_t stride = 1 + value_size;
    std::vector<std::byte> records(size() * stride);
    if (failure_) {
      records[rank() * stride] = failed;
    } else if (own != nullptr) {
      records[rank() * stride] = present;
      std::memcpy(&records[rank() * stride + 1], own, value_size);
    }
    check(MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, records.data(), static_cast<int>(stride),
                        MPI_BYTE, comm()));
    for (std::size_t from = 0; from < size(); ++from) {
      if (records[from * stride] == failed) raise(static_cast<int>(from));
    }
    return records;
  }

  /// A rank that failed throws its own exception, and the others that of the first such rank.
  [[noreturn]] void raise(int first) const {
    travelling_error told = first == group_.rank ? travelling_error(failure_) : travelling_error();
    check(MPI_Bcast(&told, sizeof told, MPI_BYTE, first, comm()));
    if (failure_) std::rethrow_exception(failure_);
    told.raise(first);
  }

  group& group_;
  std::exception_ptr failure_;
};

/// Where each rank's part starts when parts join, and then where the last ends.
class boundaries {
 public:
  void append(std::int64_t count) {
    if (count > max_count - total())
      throw argument_error("the ranks' parts must hold at most 2^62 indices together");
    starts_.push_back(total() + count);
  }

  [[nodiscard]] interval of(std::size_t rank) const { return {starts_[rank], starts_[rank + 1]}; }
  [[nodiscard]] std::int64_t total() const { return starts_.back(); }

 private:
  std::vector<std::int64_t> starts_{0};
};

}  // namespace spanwise::detail::mpi
