// Runs one of the programs in programs/ under a policy, and checks it against plain C++. One that
// makes a picture writes it to PROGRAM.png.
// Usage: programs PROGRAM [automatic|host|cpu|gpu|split] [SIZE|FILE.png]

#include <charconv>
#include <chrono>
#include <iostream>

#include "programs/all.hpp"

namespace {

template <class Choices>
auto chosen(const Choices& choices, const std::string& name) {
  if (const auto found = choices.find(name); found != choices.end()) return found->second;
  std::string known;
  for (const auto& choice : choices) known += ' ' + choice.first;
  throw std::invalid_argument("\"" + name + "\" is not one of:" + known);
}

settings settings_from(const std::string& word) {
  settings given;
  const auto [end, problem] = std::from_chars(word.data(), word.data() + word.size(), given.size);
  if (word.ends_with(".png")) {
    given = {.file = word};
  } else if (problem != std::errc{} || end != word.data() + word.size() || given.size < 0) {
    throw std::invalid_argument("\"" + word + "\" is neither a size nor a PNG file");
  }
  given.progress = [](std::int64_t done, std::int64_t total) {
    std::cerr << '\r' << 100 * done / total << (done == total ? "%\r    \r" : "%");
  };
  return given;
}

template <class Solve>
answer timed(const std::string& name, Solve solve) {
  const auto start = std::chrono::steady_clock::now();
  answer found = solve();
  std::cout << name << ": "
            << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()
            << " s\n";
  return found;
}

}  // namespace

int main(int argc, char** argv) try {
  const auto word = [&](int k, const char* usual) {
    return std::string(k < argc ? argv[k] : usual);
  };
  const std::map<std::string, sw::any_policy> policies{{"automatic", sw::automatic},
                                                       {"host", sw::host},
                                                       {"cpu", sw::cpu},
                                                       {"gpu", sw::gpu},
                                                       {"split", sw::split(sw::cpu, sw::gpu)}};
  const sw::any_policy policy = chosen(policies, word(2, "automatic"));
  const program problem = chosen(all_programs(), word(1, ""))(settings_from(word(3, "0")));

  timed("First run, which may compile", [&] { return problem.run(policy); });
  const answer found = timed("Second run", [&] { return problem.run(policy); });
  if (!problem.agree(found, timed("Plain C++", problem.plain)))
    throw std::runtime_error("the answers differ");

  std::cout << "The answers agree:";
  for (std::size_t k = 0; k < std::min<std::size_t>(found.numbers.size(), 6); ++k)
    std::cout << ' ' << found.numbers[k];
  if (!found.image.levels.empty()) {
    write_png(found.image, word(1, "") + ".png");
    std::cout << ' ' << word(1, "") << ".png";
  }
  std::cout << '\n';
  return 0;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
