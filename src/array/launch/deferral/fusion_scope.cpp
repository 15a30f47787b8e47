#include "array/launch/deferral/fusion_scope.h"

#include <set>

#include "array/launch/session.h"

namespace cupola::array {
namespace {

struct Deferred {
  std::weak_ptr<Node> node;
  std::shared_ptr<Stream> stream;
};

struct Scope {
  size_t depth = 0;
  uint32_t epoch = process_epoch();
  std::vector<Deferred> results;
  std::set<std::shared_ptr<Stream>> streams_to_wait_for;
  // These two are for a scope that is put aside.
  uint64_t task = 0;
  Scope* next = nullptr;
};

// A plain pointer, so that a thread that ends inside a scope makes no driver call from a destructor.
constinit thread_local Scope* scope = nullptr;
constinit thread_local Scope* scopes_put_aside = nullptr;
constinit thread_local uint64_t present_task = 0;

// A forked child keeps the depth, and must not touch its parent's objects.
Scope& own_scope() {
  if (scope->epoch != process_epoch()) scope = new Scope{.depth = scope->depth};
  return *scope;
}

}  // namespace

void begin_fusion() {
  if (scope == nullptr) scope = new Scope;
  ++own_scope().depth;
}

void end_fusion() {
  if (scope == nullptr) fail(CUPOLA_ERROR_INVALID_STATE, "this thread is not in a fusion scope");
  require_outside_callback();
  if (--own_scope().depth > 0) return;
  const std::unique_ptr<Scope> ended(std::exchange(scope, nullptr));
  for (const Deferred& result : ended->results) {
    with_session(*result.stream, [&](Session& session) {
      if (const std::shared_ptr<Node> node = result.node.lock(); node != nullptr && node->held)
        session.evaluate(node);
    });
  }
  for (const std::shared_ptr<Stream>& stream : ended->streams_to_wait_for) {
    if (!stream->is_capturing()) stream->synchronize();
  }
}

void set_fusion_task(uint64_t task) {
  if (task == present_task) return;
  if (Scope* left = std::exchange(scope, nullptr)) {
    left->task = present_task;
    left->next = std::exchange(scopes_put_aside, left);
  }
  present_task = task;
  Scope** link = &scopes_put_aside;
  while (*link != nullptr && (*link)->task != task) link = &(*link)->next;
  if (*link != nullptr) scope = std::exchange(*link, (*link)->next);
}

void wait_at_end_of_fusion_scope(Stream& stream) {
  if (scope != nullptr) own_scope().streams_to_wait_for.insert(stream.shared_from_this());
}

bool defer_to_fusion_scope(const std::shared_ptr<Node>& node, Stream& stream) {
  if (scope == nullptr) return false;
  add_pending(own_scope().results, {node, stream.shared_from_this()}, std::mem_fn(&Deferred::node));
  return true;
}

}  // namespace cupola::array
