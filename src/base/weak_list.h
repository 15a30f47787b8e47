#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace cupola {

// Objects that can be visited while they live, and that need not sign out.
template <class T>
class WeakList {
 public:
  void add(const std::shared_ptr<T>& item) {
    const std::scoped_lock lock(mutex_);
    if (items_.size() == items_.capacity()) {
      std::erase_if(items_, [](const auto& other) { return other.expired(); });
      items_.reserve(2 * items_.size());
    }
    items_.push_back(item);
  }

  std::vector<std::shared_ptr<T>> alive() const {
    std::vector<std::shared_ptr<T>> found;
    const std::scoped_lock lock(mutex_);
    found.reserve(items_.size());
    for (const auto& item : items_) {
      if (auto owner = item.lock()) found.push_back(std::move(owner));
    }
    return found;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<std::weak_ptr<T>> items_;
};

}  // namespace cupola
