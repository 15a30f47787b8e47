#include <algorithm>
#include <iomanip>

#include "cli/commands.h"

namespace cupola::cli {
namespace {

constexpr auto kUses = std::to_array<std::pair<cupola_type_uses, const char*>>({
    {CUPOLA_USE_BUFFER, "buffer"},
    {CUPOLA_USE_CONVERSION, "conversion"},
    {CUPOLA_USE_ARITHMETIC, "arithmetic"},
    {CUPOLA_USE_DOT_PRODUCT, "dot_product"},
    {CUPOLA_USE_ATOMIC_LOAD_STORE, "atomic_load_store"},
    {CUPOLA_USE_ATOMIC_ADD, "atomic_add"},
    {CUPOLA_USE_ATOMIC_MIN_MAX, "atomic_min_max"},
});

struct DependencyName {
  cupola_dependency id;
  const char* key;
  const char* title;
};
constexpr auto kDependencies = std::to_array<DependencyName>({
    {CUPOLA_DEPENDENCY_DRIVER, "driver", "driver"},
    {CUPOLA_DEPENDENCY_NVRTC, "nvrtc", "NVRTC"},
    {CUPOLA_DEPENDENCY_NVCC, "nvcc", "nvcc"},
    {CUPOLA_DEPENDENCY_NVJITLINK, "nvjitlink", "nvJitLink"},
    {CUPOLA_DEPENDENCY_CUBLASLT, "cublaslt", "cuBLASLt"},
    {CUPOLA_DEPENDENCY_CUSOLVER, "cusolver", "cuSOLVER"},
    {CUPOLA_DEPENDENCY_CUFFT, "cufft", "cuFFT"},
    {CUPOLA_DEPENDENCY_NCCL, "nccl", "NCCL"},
    {CUPOLA_DEPENDENCY_HOST_COMPILER, "host_compiler", "compiler"},
    {CUPOLA_DEPENDENCY_LAPACK, "lapack", "LAPACK"},
    {CUPOLA_DEPENDENCY_FFTW, "fftw", "FFTW"},
});

Report names_of(cupola_type_uses uses) {
  Report names = Report::array();
  for (const auto& [bit, name] : kUses) {
    if ((uses & bit) != 0) names.push_back(name);
  }
  return names;
}

Report describe_device(const std::string& id) {
  const auto device = ask<cupola_device_info>(cupola_device_get_info, id.c_str());
  const bool is_gpu = device.backend == CUPOLA_BACKEND_CUDA;
  Report types;
  cupola_type_info type_info{.struct_size = sizeof type_info};
  for (cupola_type type = CUPOLA_TYPE_NONE + 1; cupola_type_get_info(type, &type_info) == CUPOLA_OK; ++type) {
    cupola_type_uses uses = 0;
    const auto native = ask<cupola_type_uses>(cupola_device_get_type_uses, id.c_str(), type, &uses);
    types[std::string(type_info.name)] = {{"uses", names_of(uses)}, {"native", names_of(native)}};
  }
  return {{"id", id},
          {"name", std::string(device.name)},
          {"architecture", is_gpu ? Report(architecture_of(device)) : Report()},
          {"multiprocessors", device.multiprocessor_count},
          {"memory", device.total_memory},
          {"types", types}};
}

// What `describe` gives, or else the reason that it failed.
template <class Describe>
Report or_problem(const Describe& describe) {
  try {
    return describe();
  } catch (const Failure& failure) {
    return {{"problem", failure.what()}};
  }
}

std::string indented(const std::string& text) {
  std::string result;
  for (const char c : text) result += c == '\n' ? "\n          " : std::string(1, c);
  return result;
}

// One line for all the types that have the same uses.
void print_types(const Report& types, std::ostream& out) {
  std::vector<std::pair<std::string, std::string>> lines;
  for (const auto& [name, type] : types.items()) {
    std::string uses;
    for (const Report& use : type["uses"]) {
      const bool is_native =
          std::find(type["native"].begin(), type["native"].end(), use) != type["native"].end();
      uses += ' ' + text_of(use) + (is_native ? "" : "*");
    }
    const auto same = std::ranges::find(lines, uses, &decltype(lines)::value_type::second);
    if (same != lines.end()) {
      same->first += ' ' + name;
    } else {
      lines.emplace_back(name, uses);
    }
  }
  for (const auto& [names, uses] : lines) out << "  " << names << ':' << uses << '\n';
}

}  // namespace

Report info() {
  Report report = {{"version", cupola_version()}, {"abi_version", cupola_abi_version()}};
  for (const DependencyName& dependency : kDependencies) {
    report["dependencies"][dependency.key] = or_problem([&] {
      const auto found = ask<cupola_dependency_info>(cupola_dependency_get_info, dependency.id);
      return Report{{"path", std::string(found.path)}, {"version", std::string(found.version)}};
    });
  }
  report["auto"] = or_problem(
      [] { return Report{{"id", std::string(ask<cupola_device_info>(cupola_device_get_info, "auto").id)}}; });
  size_t gpus = 0;
  cupola_device_count(&gpus);  // a broken driver is among the dependencies' problems
  for (size_t ordinal = 0; ordinal < gpus; ++ordinal)
    report["devices"].push_back(describe_device("cuda:" + std::to_string(ordinal)));
  report["devices"].push_back(describe_device("host"));
  return report;
}

void print_info(const Report& report, std::ostream& out) {
  const auto print_line = [&](const char* title, const Report& facts, const auto& describe) {
    out << std::left << std::setw(10) << title
        << (facts.contains("problem") ? "none: " + indented(facts["problem"]) : describe(facts)) << '\n';
  };
  out << "Cupola " << text_of(report["version"]) << ", ABI " << report["abi_version"] << "\n\n";
  for (const DependencyName& dependency : kDependencies) {
    print_line(dependency.title, report["dependencies"][dependency.key],
               [](const Report& found) { return text_of(found["path"]) + ", " + text_of(found["version"]); });
  }
  print_line("\"auto\"", report["auto"], [](const Report& device) { return text_of(device["id"]); });
  for (const Report& device : report["devices"]) {
    const bool is_gpu = !device["architecture"].is_null();
    out << '\n'
        << text_of(device["id"]) << ": " << text_of(device["name"]) << ", "
        << (is_gpu ? text_of(device["architecture"]) + ", " : "") << device["multiprocessors"]
        << (is_gpu ? " multiprocessors, " : " threads, ") << size_text(device["memory"]) << '\n';
    print_types(device["types"], out);
  }
  out << "\n* done in software, with no instruction of its own\n";
}

}  // namespace cupola::cli
