// Renders the Mandelbrot set under each policy that this machine offers, and writes a PNG.
// Usage: mandelbrot [file.png]

#include <algorithm>

#include <chrono>
#include <cstdint>
#include <iostream>
#include <spanwise/spanwise.hpp>
#include <string>
#include <vector>

#include "png.hpp"

namespace sw = spanwise;

namespace {

constexpr int width = 1800;
constexpr int height = 1200;
constexpr int limit = 300;

void render(const sw::any_policy& policy, std::vector<int>& image) {
  const float step = 3.F / width;
  sw::parallel_for(
      policy, sw::extent{height, width},
      [=](auto index, auto& steps) {
        const auto cr = sw::cast<float>(index[1]) * step - 2.1F;
        const auto ci = sw::cast<float>(index[0]) * step - 1.F;
        auto zr = cr;
        auto zi = ci;
        steps = 0;
        sw::while_([&] { return zr * zr + zi * zi < 4.F && steps < limit; },
                   [&] {
                     const auto t = zr * zr - zi * zi + cr;
                     zi = 2.F * zr * zi + ci;
                     zr = t;
                     ++steps;
                   });
      },
      image);
}

picture coloured(const std::vector<int>& image) {
  picture shown{height, width, {}};
  for (const int steps : image) {
    const double t = std::sqrt(static_cast<double>(steps % limit) / limit);
    for (const double part : {2.5 * t * t, 1.4 * t, 4 * t * (1 - t)})
      shown.levels.push_back(static_cast<std::uint8_t>(255 * std::min(part, 1.0)));
  }
  return shown;
}

std::vector<std::pair<std::string, sw::any_policy>> available_policies() {
  const bool has_cpu = std::ranges::any_of(sw::devices(), &sw::device::is_cpu);
  const bool has_gpu = std::ranges::any_of(sw::devices(), &sw::device::is_gpu);
  std::vector<std::pair<std::string, sw::any_policy>> policies{{"host", sw::host}};
  if (has_cpu) policies.emplace_back("cpu", sw::cpu);
  if (has_gpu) policies.emplace_back("gpu", sw::gpu);
  if (has_cpu && has_gpu) policies.emplace_back("split(cpu, gpu)", sw::split(sw::cpu, sw::gpu));
  if (has_cpu && !has_gpu) policies.emplace_back("split(host, cpu)", sw::split(sw::host, sw::cpu));
  policies.emplace_back("automatic", sw::automatic);
  return policies;
}

}  // namespace

int main(int argc, char** argv) try {
  std::cout << "Devices:" << (sw::devices().empty() ? " none\n" : "\n");
  for (const sw::device& device : sw::devices()) {
    std::cout << "  " << device.name() << " (" << (device.is_gpu() ? "GPU" : "CPU") << ", "
              << device.platform() << ", " << (device.memory() >> 20) << " MiB)\n";
  }

  std::vector<int> first;
  for (const auto& [name, policy] : available_policies()) {
    std::vector<int> image(width * height);
    sw::report report;
    for (int call = 0; call < 3; ++call) render(policy, image);  // These compile and learn.
    const auto start = std::chrono::steady_clock::now();
    render(policy.report_to(report), image);
    const std::chrono::duration<double, std::milli> taken =
        std::chrono::steady_clock::now() - start;
    std::cout << '\n' << name << ": " << taken.count() << " ms\n" << report;
    if (first.empty()) first = image;
    if (image != first) throw std::runtime_error(name + " drew a different picture");
  }

  const std::string path = argc > 1 ? argv[1] : "mandelbrot.png";
  write_png(coloured(first), path);
  std::cout << "\nEvery policy drew the same picture: " << path << '\n';
  return 0;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
