#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "cudart/api.h"

namespace cupola::cudart {

// The objects of one kind that the program holds. It knows each by its address, which is checked before use.
template <class Object>
class Handles {
 public:
  Object* add(std::shared_ptr<Object> object) {
    const std::scoped_lock lock(mutex_);
    return objects_.emplace(object.get(), object).first->first;
  }

  std::shared_ptr<Object> find(Object* handle) {
    const std::scoped_lock lock(mutex_);
    const auto found = objects_.find(handle);
    expect(found != objects_.end(), cudaErrorInvalidResourceHandle);
    return found->second;
  }

  void remove(Object* handle) {
    const std::shared_ptr<Object> object = find(handle);  // destroyed with no lock held
    const std::scoped_lock lock(mutex_);
    objects_.erase(handle);
  }

  std::vector<std::shared_ptr<Object>> all() {
    const std::scoped_lock lock(mutex_);
    std::vector<std::shared_ptr<Object>> objects;
    for (const auto& [handle, object] : objects_) objects.push_back(object);
    return objects;
  }

 private:
  std::mutex mutex_;
  std::map<Object*, std::shared_ptr<Object>> objects_;
};

}  // namespace cupola::cudart
