#include "runtime/checking/work.h"

#include <cstring>
#include <set>

#include "params/arg.h"
#include "params/arg_cursor.h"
#include "params/marshal.h"
#include "runtime/tensor_map.h"

namespace cupola::checking {

Touch touch_of(const cupola_slice& slice, cupola_access access, std::string role) {
  return {lookup<Buffer>(slice.buffer).share(),
          slice.byte_offset,
          slice.byte_offset + size_in_bytes(slice),
          access,
          std::move(role),
          Type(slice.type)};
}

namespace {

// The general path of marshalling resolves each slice, array and tensor map once, in order.
class Toucher final : public SliceResolver {
 public:
  uint64_t resolve(const cupola_slice& slice, cupola_access access) override {
    return touches.emplace_back(touch_of(slice, access, "")).buffer->locate(slice);
  }

  ResolvedArray resolve(cupola_array handle, cupola_access access) override {
    auto [buffer, array] = lookup<ArrayArgument>(handle)->place(nullptr);
    const uint64_t begin = array.address - buffer->address();
    touches.push_back({std::move(buffer), begin, begin + Type(array.type).bytes_for(array.count),
                       array.read_only ? CUPOLA_ACCESS_READ : access, "", Type(array.type)});
    return array;
  }

  TensorMapBytes resolve(cupola_tensor_map handle) override {
    const Pinned<TensorMap> map = lookup<TensorMap>(handle);
    touches.push_back(
        {map->memory().buffer, map->begin(), map->end(), map->memory().access, "", map->type()});
    return map->bytes();
  }

  void give_roles(const cupola_arg& arg, ArgCursor& cursor) {
    if (has_members(arg))
      cursor.for_each_member(arg, [&](const cupola_arg& member) { give_roles(member, cursor); });
    if (arg.kind == CUPOLA_ARG_SLICE || arg.kind == CUPOLA_ARG_ARRAY || arg.kind == CUPOLA_ARG_TENSOR_MAP)
      touches.at(with_role_++).role = cursor.path();
  }

  std::vector<Touch> touches;

 private:
  size_t with_role_ = 0;
};

}  // namespace

WorkRef launch_work(const Signature& signature, std::span<const cupola_arg> args) {
  Toucher toucher;
  std::vector<std::byte> params(signature.size());
  marshalling::write_any(signature, args, toucher, params.data());
  for (ArgCursor cursor(signature.text(), args); !cursor.at_end();) toucher.give_roles(cursor.take(), cursor);
  return std::make_shared<Work>(Work{signature.text(), std::move(toucher.touches)});
}

std::shared_ptr<backend::Inspection> inspection_of(const Signature& signature,
                                                   std::span<const std::byte> params,
                                                   std::span<const Touch> slices) {
  auto inspection = std::make_shared<backend::Inspection>();
  inspection->kernel = signature.text();
  std::multiset<backend::Address> starts;
  for (const Touch& slice : slices) {
    const backend::Address start = *starts.insert(slice.buffer->address() + slice.begin);
    inspection->arguments.push_back(
        {slice.role, start, slice.end - slice.begin, slice.type.size(), slice.access == CUPOLA_ACCESS_READ});
  }
  for (size_t i = 0; i < signature.params().size(); ++i) {
    const Param& param = signature.params()[i];
    const auto add_pointer = [&](size_t offset, size_t element_size, std::string_view part) {
      backend::Address address = 0;
      std::memcpy(&address, &params[param.offset + offset], sizeof address);
      if (starts.extract(address).empty())
        inspection->arguments.push_back(
            {concat(part, "argument ", i + 1), address, std::nullopt, element_size});
    };
    if (param.kind == CUPOLA_PARAM_POINTER) add_pointer(0, param.pointee_size, "");
    for (const MemberRun& run : param.members) {
      for (size_t offset = run.offset; run.is_pointer && offset < run.end(); offset += run.element_size())
        add_pointer(offset, 0, concat("the pointer at byte ", offset, " of "));
    }
  }
  return inspection;
}

WorkRef transfer_work(const char* name, const cupola_slice* destination, const cupola_slice* source) {
  Work work{name};
  if (destination != nullptr)
    work.touches.push_back(touch_of(*destination, CUPOLA_ACCESS_WRITE, "the destination"));
  if (source != nullptr) work.touches.push_back(touch_of(*source, CUPOLA_ACCESS_READ, "the source"));
  return std::make_shared<Work>(std::move(work));
}

}  // namespace cupola::checking
