#include <filesystem>
#include <fstream>
#include <spanwise/source/files.hpp>
#include <spanwise/source/survey.hpp>

#include "scratch_folder.hpp"
#include "support.hpp"

TEST_SUITE_BEGIN("kernel_sources");

namespace {

namespace fs = std::filesystem;

std::string as_windows_saves(const std::string& text) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : text) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
  return saved;
}

bool stays_whole(const std::string& source) {
  return sw::detail::kernel_survey(source, "", "k").may_be_atomic("out");
}

}  // namespace

TEST_CASE("includes and -D work, also in files that Windows saved") {
  const scratch_folder folder;
  const std::string header =
      "#pragma once\n#include \"../main.cl\"\n#include \"deep.h\"\nint position(void) { \\\n "
      "return get_group_id(0) * STEP + DEEP; }";
  const std::string main =
      "// #include \"missing.h\"\n#if 0\n#include \"absent.h\"\n#endif\n#include \"sub/ids.h\" /* "
      "twice */\n#include \"sub/ids.h\"\n"
      "kernel void k(global int* out) { out[get_global_id(0)] = position(); }\n";
  for (const bool windows : {false, true}) {
    const auto save = [&](const char* name, const std::string& text) {
      return folder.write(name, windows ? as_windows_saves(text) : text);
    };
    save("sub/ids.h", header);
    save("sub/deep.h", windows ? "#define DEEP 2\n" : "#define DEEP 1\n");
    const sw::kernel kernel =
        sw::kernel::from_file(save("main.cl", main), "k").options("-D STEP=10");
    for_each_device_policy(4, [&](const sw::any_policy& policy) {
      std::vector<int> out(4);
      sw::parallel_for(policy, sw::ndrange{.global = {4}, .local = {1}}, kernel, out);
      CHECK(out[3] == (windows ? 32 : 31));
    });
  }

  const fs::path spaced =
      fs::temp_directory_path() / ("spanwise headers " + std::to_string(std::random_device{}()));
  fs::create_directory_symlink(folder.path / "sub", spaced);
  const auto kernel =
      sw::kernel{"#include <deep.h>\nkernel void k(global int* out) { *out = DEEP; }", "k"}.options(
          "-I \"" + spaced.string() + '"');
  fs::remove(spaced);
  std::vector<int> out(1);
  sw::parallel_for(sw::cpu, 1, kernel, out);
  CHECK(out[0] == 2);
}

TEST_CASE("a missing file, a missing kernel and a build error are named") {
  const scratch_folder folder;
  std::vector<int> out(4);
  check_throws<sw::argument_error>(
      "nowhere.cl", [] { static_cast<void>(sw::kernel::from_file("nowhere.cl", "k")); });
  check_throws<sw::argument_error>("UTF-8", [&] {
    static_cast<void>(sw::kernel::from_file(folder.write("wide.cl", {"\xFF\xFEk\0e\0r", 7}), "k"));
  });
  CHECK(sw::detail::with_file_positions("<kernel>:4:9: error",
                                        "\n#line 7 \"a.cl\"\nfine\nwrong\n") == "a.cl:8:9: error");
  folder.write("good.h", "\n\n\n");
  const auto broken = sw::kernel::from_file(
      folder.write("broken.cl",
                   "#include \"good.h\"\nkernel void k(global int* out) {\n  oops;\n}"),
      "k");
  for (const sw::any_policy& policy :
       {sw::any_policy(sw::gpu), sw::any_policy(sw::split(sw::cpu, sw::gpu))}) {
    check_throws<sw::build_error>("broken.cl:3:",
                                  [&] { sw::parallel_for(policy, 4, broken, out); });
    check_throws<sw::argument_error>("no kernel named j; it has: k", [&] {
      sw::parallel_for(policy, 4, sw::kernel{"kernel void k(int n) {}", "j"}, 1);
    });
  }
}

TEST_CASE("a wrong argument names its parameter, through typedefs too") {
  const char* const source = R"(
    typedef float real;
    struct pair { int a, b; };
    kernel void k(global real* x, real scale, uint n, global const struct pair* p, local real* scratch) { x[0] = scale * n + p->b; })";
  struct pair {
    int a, b;
  };
  struct triple {
    int a, b, c;
  };
  std::vector x{0.F};
  std::vector wide{0.0};
  const std::vector pairs{pair{1, 2}};
  const sw::local<float> scratch(1);
  for (const sw::device& device : sw::devices()) {
    // Each device's own names for the types are read once for each source.
    const sw::kernel k{source + ("// " + device.name()), "k"};
    const auto refuses = [&](const std::string& part, auto&&... arguments) {
      check_throws<sw::argument_error>(
          part, [&] { sw::parallel_for(sw::on(device), 1, k, arguments...); });
    };
    refuses("takes 5 arguments, but was given 2", x, 1.F);
    refuses("* x", wide, 2.F, 3U, pairs, scratch);
    refuses("scale", x, 2, 3U, pairs, scratch);
    refuses("scale", x, 2.0, 3U, pairs, scratch);
    refuses("uint n, but was given a value of int", x, 2.F, -3, pairs, scratch);
    refuses("uint n, but was given a value of ulong", x, 2.F, std::size_t{3}, pairs, scratch);
    refuses("* p", x, 2.F, 3U, std::vector{triple{}}, scratch);
    refuses("scratch", x, 2.F, 3U, pairs, x);
    refuses("local memory", x, 2.F, 3U, pairs, sw::local<float>(1 << 28));
    sw::parallel_for(sw::on(device), 1, k, x, 2.F, 3, pairs, scratch);
    CHECK(x[0] == 8);
  }
}

TEST_CASE("a wrong ndrange, or too short a range, is refused") {
  const sw::kernel k{"kernel void k(global int* out) {}", "k"};
  std::vector<int> out(4);
  check_throws<sw::argument_error>("they are 10 and 4", [&] {
    sw::parallel_for(sw::cpu, sw::ndrange{.global = {10}, .local = {4}}, k, out);
  });
  check_throws<sw::argument_error>("as many local sizes", [&] {
    sw::parallel_for(sw::cpu, sw::ndrange{.global = {4, 4}, .local = {4}}, k, out);
  });
  check_throws<sw::argument_error>("allows", [&] {
    sw::parallel_for(sw::gpu, sw::ndrange{.global = {1 << 20}, .local = {1 << 20}}, k, out);
  });
  check_throws<sw::argument_error>("too few", [&] {
    sw::parallel_for(sw::cpu, sw::ndrange{.global = {64}, .local = {2}}, k, sw::blocks(out, 1));
  });
  check_throws<sw::argument_error>("sw::cpu",
                                   [&] { sw::parallel_for(sw::any_policy(sw::host), 4, k, out); });
}

TEST_CASE("same_bits rounds each operation, as the host does") {
  const sw::kernel k{
      "kernel void k(global float* x) { const float v = x[get_global_id(0)]; x[get_global_id(0)] = "
      "(v * v - v) / sqrt(v); }",
      "k"};
  const auto initial = random_values(512, 0.5F, 2.F);
  auto expected = initial;
  for (float& v : expected) v = (v * v - v) / std::sqrt(v);
  for_each_device_policy(512, [&](const sw::any_policy& policy) {
    auto x = initial;
    sw::parallel_for(policy, sw::ndrange{.global = {512}, .local = {8}}, k.same_bits(), x);
    CHECK(first_difference(x, expected) == -1);
  });
}

TEST_CASE("a scalar that two engines write is one of their values, never a mix") {
  const sw::kernel k{R"(
    typedef struct { char tag; int value; } flag;
    kernel void k(global int* plain, global flag* inner) { *plain = inner->value = get_global_id(0) ? 0x100 : 1; })",
                     "k"};
  struct flag {
    char tag;
    int value;
  };
  std::vector plain{0};
  std::vector inner{flag{}};
  sw::parallel_for(sw::split(sw::cpu, sw::gpu).balance(sw::balancers::fixed{{1, 1}}),
                   sw::ndrange{.global = {2}, .local = {1}}, k, plain, inner);
  CHECK((plain[0] == 1 || plain[0] == 0x100));
  CHECK((inner[0].value == 1 || inner[0].value == 0x100));
}

TEST_CASE(
    "atomics are found through helpers, macros and aliases, and not in what the kernel cannot "
    "reach") {
  CHECK(stays_whole(
      "void f(global int* p) { atomic_add(p, 1); } kernel void k(global int* out) { f(out); }"));
  CHECK(stays_whole("#define BUMP(p) atom_inc(p)\nkernel void k(global int* out) { BUMP(out); }"));
  CHECK(stays_whole(
      "#define DO(op, p) atomic_##op(p)\nkernel void k(global int* out) { DO(inc, out); }"));
  CHECK(stays_whole(
      "kernel void k(global int* in, global int* out) { global int* p = out; atomic_inc(p); }"));
  CHECK(
      stays_whole("kernel void k(global int* in, global int* out) { in = out; atomic_inc(in); }"));
  CHECK(stays_whole(
      "#define MAKE(name) kernel void name(global int* out) { atomic_inc(out); }\nMAKE(k)"));
  CHECK(stays_whole("#include HEADER\nkernel void k(global int* out) { f(out); }"));
  CHECK_FALSE(
      stays_whole("kernel void j(global int* out) { atomic_inc(out); } kernel void k(global int* "
                  "out) { /* atomic_inc(out) */ }"));
  CHECK_FALSE(
      stays_whole("kernel void k(global int* in, global int* out) { atomic_inc(in + 1); }"));
  CHECK_FALSE(
      stays_whole("void f(__local int* p) { atomic_add(&p[1], 1); } kernel void k(global int* out, "
                  "local int* s) { f(s); }"));
}

TEST_CASE("an image and a sampler pass through a user's queue") {
  const auto cpu = std::ranges::find_if(sw::devices(), &sw::device::is_cpu)->handle();
  const cl::Context context(cpu);
  std::vector pixels{1.F, 2.F, 3.F, 4.F, 5.F, 6.F, 7.F, 8.F};
  const cl::Image2D image(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, {CL_RGBA, CL_FLOAT}, 2,
                          1, 0, pixels.data());
  const cl::Sampler sampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
  const sw::kernel k{
      "kernel void k(read_only image2d_t in, sampler_t s, global float4* out) {"
      "  out[get_global_id(0)] = read_imagef(in, s, (int2)(get_global_id(0), 0)); }",
      "k"};
  std::vector<float> out(8);
  sw::parallel_for(sw::on(cl::CommandQueue(context, cpu)), 2, k, image, sampler, out);
  CHECK(out == pixels);
}
