#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "../core/team.hpp"
#include "../schedule/history.hpp"
#include "../trace/recorder.hpp"
#include "node.hpp"

namespace spanwise::detail::mpi {

/// How fast this rank has worked, leaving out its waits for others.
class speedometer {
 public:
  void add(const void* kernel, std::int64_t items, double seconds) {
    if (items == 0) return;
    entry& known = kernels_[kernel];
    known.items += static_cast<double>(items);
    known.time.add(seconds / static_cast<double>(items), true);
  }

  /// Indices a second, or 0. Each kernel counts at its typical time, which leaves out its build.
  [[nodiscard]] double rate() const {
    double items = 0;
    double seconds = 0;
    for (const auto& [kernel, known] : kernels_) {
      items += known.items;
      seconds += known.items * known.time.item_seconds();
    }
    return items > 0 ? items / seconds : 0;
  }

 private:
  struct entry {
    double items = 0;
    timing time;
  };

  std::map<const void*, entry> kernels_;
};

/// What is kept for one of the user's communicators, until that is freed.
struct group {
  MPI_Comm comm = MPI_COMM_NULL;  // A duplicate, so that our messages never meet the user's.
  int rank = 0;
  int size = 1;
  speedometer speed;

  /// The first call for a communicator is collective.
  static group& of(MPI_Comm users) {
    require_usable(users);
    static const int key = [] {
      int made = MPI_KEYVAL_INVALID;
      check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &made, nullptr));
      return made;
    }();
    group* known = nullptr;
    int found = 0;
    check(MPI_Comm_get_attr(users, key, static_cast<void*>(&known), &found));
    if (found != 0) return *known;

    if (ask(MPI_Comm_test_inter, users) != 0)
      throw argument_error("merge the intercommunicator first: ranks must form one group");
    auto made = std::make_unique<group>();
    check(MPI_Comm_dup(users, &made->comm));
    made->rank = ask(MPI_Comm_rank, users);
    made->size = ask(MPI_Comm_size, users);
    node_share::instance().meet(made->comm);
    check(MPI_Comm_set_attr(users, key, made.get()));
    return *made.release();
  }

 private:
  template <class Question, class... Arguments>
  static int ask(Question question, Arguments... arguments) {
    int answer = 0;
    check(question(arguments..., &answer));
    return answer;
  }

  static void require_usable(MPI_Comm users) {
    if (ask(MPI_Initialized) == 0 || ask(MPI_Finalized) != 0)
      throw error("use sw::mpi between your calls of MPI_Init_thread and MPI_Finalize");
    if (inside_body || recorder::active() != nullptr)
      throw error("use a local policy here: a body cannot make a call across ranks");
    if (ask(MPI_Query_thread) < MPI_THREAD_SERIALIZED && ask(MPI_Is_thread_main) == 0) {
      throw error(
          "use sw::mpi on the thread that initialised MPI, or ask for MPI_THREAD_SERIALIZED");
    }
    if (users == MPI_COMM_NULL) throw argument_error("sw::mpi was given MPI_COMM_NULL");
  }

  static int release(MPI_Comm /*users*/, int /*key*/, void* value, void* /*unused*/) {
    const std::unique_ptr<group> owned(static_cast<group*>(value));
    int finalized = 0;
    MPI_Finalized(&finalized);
    return finalized != 0 ? MPI_SUCCESS : MPI_Comm_free(&owned->comm);
  }
};

}  // namespace spanwise::detail::mpi
