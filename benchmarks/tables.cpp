// spanwise_tables TIMES PAGE CURVES: keeps the latest line of each contest in TIMES, and writes
// their ratios as a page of Markdown, and as curves for plots.gp.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <limits>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

namespace {

constexpr double wanted_ratio = 0.9;
constexpr double forgiven_microseconds = 2;
const std::string automatic = "sw automatic";

std::vector<std::string> fields_of(const std::string& line, char separator) {
  std::vector<std::string> fields;
  std::istringstream rest(line);
  for (std::string field; std::getline(rest, field, separator);) fields.push_back(field);
  return fields;
}

struct contest {
  explicit contest(const std::string& text) : line(text) {
    const std::vector<std::string> fields = fields_of(text, '\t');
    work = fields.at(0);
    name = fields_of(work, '.');
    size = std::stoll(fields.at(1));
    for (std::size_t k = 2; k + 1 < fields.size(); k += 2) {
      const double time = microseconds[fields[k]] = std::stod(fields[k + 1]);
      if (!fields[k].starts_with("sw") && time < best_peer) best_peer = time;
    }
  }

  [[nodiscard]] bool has(const std::string& contender) const {
    return microseconds.contains(contender) && std::isfinite(best_peer);
  }
  [[nodiscard]] double ratio(const std::string& contender) const {
    return best_peer / microseconds.at(contender);
  }

  /// Shorter contests show only the cost of a call. A program's size is 1.
  [[nodiscard]] bool is_long() const { return size > 1000 || size == 1; }

  std::string line;
  std::string work;
  std::vector<std::string> name;  // Section, row, type and data; or just one part.
  std::int64_t size;
  std::map<std::string, double> microseconds;
  double best_peer = std::numeric_limits<double>::infinity();
};

std::string figure(double ratio) {
  std::ostringstream out;
  out.precision(ratio < 2 ? 2 : ratio < 10 ? 1 : 0);
  out << std::fixed << ratio;
  return out.str();
}

double geometric_mean(const std::vector<double>& ratios) {
  double sum = 0;
  for (const double each : ratios) sum += std::log(each);
  return std::exp(sum / static_cast<double>(ratios.size()));
}

/// Each place shows the geometric mean of its ratios and, if it has several, the lowest.
class table {
 public:
  void add(const std::string& row, const std::string& column, double ratio) {
    if (std::ranges::count(rows_, row) == 0) rows_.push_back(row);
    if (std::ranges::count(columns_, column) == 0) columns_.push_back(column);
    places_[{row, column}].push_back(ratio);
  }

  void write(std::ostream& page, const std::string& title) const {
    if (rows_.empty()) return;
    page << "\n## " << title << "\n\n| |";
    for (const std::string& column : columns_) page << ' ' << column << " |";
    page << "\n|---|";
    for (std::size_t k = 0; k < columns_.size(); ++k) page << "---|";
    for (const std::string& row : rows_) {
      page << "\n| " << row << " |";
      for (const std::string& column : columns_) page << ' ' << place(row, column) << " |";
    }
    page << '\n';
  }

 private:
  [[nodiscard]] std::string place(const std::string& row, const std::string& column) const {
    const auto found = places_.find({row, column});
    if (found == places_.end()) return "";
    const std::vector<double>& ratios = found->second;
    return figure(geometric_mean(ratios)) +
           (ratios.size() > 1 ? " (" + figure(std::ranges::min(ratios)) + ")" : "");
  }

  std::vector<std::string> rows_;
  std::vector<std::string> columns_;
  std::map<std::pair<std::string, std::string>, std::vector<double>> places_;
};

std::string quoted_policy(const std::string& contender) { return '`' + contender.substr(3) + '`'; }

void write_section(std::ostream& page, const std::vector<contest>& all, const std::string& section,
                   const std::string& title) {
  std::vector<const contest*> own;
  for (const contest& each : all) {
    if (each.name[0] == section && each.has(automatic) && each.is_long()) own.push_back(&each);
  }
  table made;
  const auto add = [&](auto column_of, const std::string& contender) {
    for (const contest* each : own) {
      if (each->has(contender))
        made.add('`' + each->name[1] + '`', column_of(*each), each->ratio(contender));
    }
    for (const contest* each : own) {
      if (each->has(contender)) made.add("all", column_of(*each), each->ratio(contender));
    }
  };
  add(
      [](const contest& each) {
        return each.name.size() > 2 ? each.name[2]
               : each.size > 1      ? "2^" + std::to_string(std::ilogb(each.size))
                                    : quoted_policy(automatic);
      },
      automatic);
  for (const char* contender : {"sw host", "sw cpu", "sw gpu", "sw split"})
    add([&](const contest&) { return quoted_policy(contender); }, contender);
  made.write(page, title);
}

void write_others(std::ostream& page, const std::vector<contest>& all) {
  std::map<std::set<std::string>, table> by_peers;
  for (const contest& each : all) {
    std::set<std::string> peers;
    for (const auto& [contender, time] : each.microseconds) {
      if (!contender.starts_with("sw")) peers.insert(contender);
    }
    for (const auto& [contender, time] : each.microseconds) {
      if (each.name.size() == 1 && each.has(contender) &&
          (contender.starts_with("sw") || peers.size() > 1))
        by_peers[peers].add('`' + each.work + "`, " + std::to_string(each.size),
                            '`' + contender + '`', each.ratio(contender));
    }
  }
  for (const auto& [peers, made] : by_peers) {
    std::string title;
    for (const std::string& peer : peers)
      title += (title.empty() ? "Against `" : ", `") + peer + '`';
    made.write(page, title);
  }
}

void write_misses(std::ostream& page, const std::vector<contest>& all) {
  std::vector<const contest*> missed;
  std::size_t cells = 0;
  for (const contest& each : all) {
    if (each.name.size() == 1 || !each.has(automatic)) continue;
    ++cells;
    if (each.ratio(automatic) < wanted_ratio &&
        each.microseconds.at(automatic) > each.best_peer + forgiven_microseconds)
      missed.push_back(&each);
  }
  std::ranges::sort(missed, {}, [](const contest* each) { return each->ratio(automatic); });
  page << "\nIn " << cells - missed.size() << " of " << cells << " cells, `automatic` has at least "
       << wanted_ratio << " of the best peer's speed, or is within " << forgiven_microseconds
       << " µs of it.\n";
  table worst;
  missed.resize(std::min<std::size_t>(missed.size(), 20));
  for (const contest* each : missed)
    worst.add('`' + each->work + "`, " + std::to_string(each->size), quoted_policy(automatic),
              each->ratio(automatic));
  worst.write(page, "The worst cells");
}

/// One block for each policy: the share of long cells, and the ratio that they are below.
void write_curves(std::ostream& curves, const std::vector<contest>& all) {
  std::map<std::string, std::vector<double>> ratios;
  for (const contest& each : all) {
    for (const auto& [contender, time] : each.microseconds) {
      if (each.name.size() > 2 && each.is_long() && contender.starts_with("sw") &&
          each.has(contender))
        ratios[contender.substr(3)].push_back(each.ratio(contender));
    }
  }
  for (auto& [policy, sorted] : ratios) {
    std::ranges::sort(sorted);
    curves << '"' << policy << "\"\n";
    for (std::size_t k = 0; k < sorted.size(); ++k)
      curves << 100.0 * static_cast<double>(k) / static_cast<double>(sorted.size()) << ' '
             << sorted[k] << '\n';
    curves << "\n\n";
  }
}

std::vector<contest> keep_latest(const std::string& path) {
  std::map<std::pair<std::string, std::int64_t>, contest> latest;
  std::ifstream times(path);
  for (std::string line; std::getline(times, line);) {
    const contest read(line);
    latest.insert_or_assign({read.work, read.size}, read);
  }
  std::vector<contest> all;
  std::ofstream kept(path);
  for (const auto& [key, each] : latest) kept << all.emplace_back(each).line << '\n';
  return all;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("name the times, the page and the curves");
  const std::vector<contest> all = keep_latest(argv[1]);
  std::ofstream page(argv[2]);
  const std::string path = argv[1];
  const std::string stem = path.substr(path.rfind('/') + 1, path.rfind('.') - path.rfind('/') - 1);
  page << "# Results: " << stem << "\n\n`scripts/benchmark` writes this page from [the times]("
       << stem
       << ".tsv). [Benchmarks](../benchmarks.md) has the method.\n"
          "A figure is the best peer's time over ours. Where it stands for several cells of over "
          "1,000 elements,\n"
          "it is their geometric mean, with the lowest in brackets. Types and sizes head figures "
          "for `automatic`.\n"
          "\n![The cells of each policy, sorted by their figure]("
       << stem << ".png)\n";
  write_misses(page, all);
  write_section(page, all, "program", "Programs");
  write_section(page, all, "algorithm", "Algorithms");
  write_section(page, all, "powers", "Algorithms on 32-bit elements, by size");
  write_section(page, all, "argument", "Arguments");
  write_section(page, all, "math", "Math functions");
  write_section(page, all, "fast_math",
                "Math functions with `.fast_math()`, against `-ffast-math`");
  write_others(page, all);
  std::ofstream curves(argv[3]);
  write_curves(curves, all);
  return page.flush() && curves.flush() ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
