// The rules of lifetime, over one object of each kind.
#include <sys/wait.h>
#include <unistd.h>

#include <random>
#include <span>
#include <thread>

#include "conformance/fixture.h"
#include "conformance/gate.h"

namespace cupola::test {
namespace {

constexpr int kResult = 2 * (1 + 5);

struct Object {
  const char* kind;
  std::function<cupola_status()> use;
  std::function<cupola_status()> release;
};

// Objects that depend on each other in every way that they can, with work queued that needs them all.
class Family {
 public:
  // The work waits for `start`, writes kResult to `result`, and is followed by `done`.
  Family(const Event& start, Buffer<int>& result, const Event& done) {
    Context context("auto");
    Stream stream(context);
    Event event(context);
    Module module = Module::compile(context, kAddSource);
    Kernel add = module.kernel("add");
    Signature signature = add.signature();
    Pack pack;
    pack.push(5);
    CustomOp twice = unary_op("twice", CUPOLA_I32, CUPOLA_I32, "return 2 * n;");
    Buffer<int> buffer = to_buffer(stream, std::vector<int>(result.size(), 1));
    Array values = Array::from_slice(stream, buffer, buffer.size());
    Array doubled;
    Graph graph = Graph::capture(stream, [&] {
      launch(add, {stream, 1, buffer.size()}, buffer, 5);
      doubled = twice(values).eval();
      Array::from_slice(stream, result, result.size()).assign(doubled);
    });
    Array pending = twice(values);
    stream.wait(start);
    graph.replay(stream);
    stream.record(event);
    stream.record(done);

    adopt("context", context, cupola_context_release, asks<cupola_context_stats>(cupola_context_get_stats));
    adopt("stream", stream, cupola_stream_release, asks<int32_t>(cupola_stream_query));
    adopt("event", event, cupola_event_release, asks<int32_t>(cupola_event_query));
    adopt("module", module, cupola_module_release, asks<size_t>(cupola_module_get_kernel_count));
    adopt("kernel", add, cupola_kernel_release, asks<cupola_kernel_info>(cupola_kernel_get_info));
    adopt("signature", signature, cupola_signature_release,
          asks<cupola_signature_info>(cupola_signature_get_info));
    adopt("pack", pack, cupola_pack_release, asks<size_t>(cupola_pack_get_word_count));
    adopt("buffer", buffer, cupola_buffer_release, asks<cupola_buffer_info>(cupola_buffer_get_info));
    adopt("graph", graph, cupola_graph_release, asks<cupola_graph_info>(cupola_graph_get_info));
    for (Array* array : {&values, &doubled, &pending})
      adopt("array", *array, cupola_array_release, asks<cupola_array_info>(cupola_array_get_info));
    adopt("operation", twice, cupola_custom_op_release, nullptr);
    if (cupola_binary made = nullptr;
        cupola_binary_compile("sm_90", kAddSource, nullptr, &made) == CUPOLA_OK) {
      Binary binary(made);  // only where there is NVRTC
      adopt("binary", binary, cupola_binary_release, asks<cupola_binary_info>(cupola_binary_get_info));
    }
  }

  void release_all() const {
    for (const Object& object : objects) EXPECT_OK(object.release()) << object.kind;
  }
  void expect_stale() const {
    for (const Object& object : objects) {
      EXPECT_REFUSED(INVALID_HANDLE, "was released", object.release()) << object.kind;
      if (!object.use) continue;
      EXPECT_REFUSED(INVALID_HANDLE, "was released", object.use()) << object.kind;
    }
  }

  std::vector<Object> objects;

 private:
  template <class Answer, class Raw>
  static std::function<cupola_status(Raw)> asks(cupola_status (*question)(Raw, Answer*)) {
    return [question](Raw handle) {
      Answer answer{};
      if constexpr (requires { answer.struct_size; }) answer.struct_size = sizeof answer;
      return question(handle, &answer);
    };
  }

  template <class Owner, class Raw>
  void adopt(const char* kind, Owner& owner, cupola_status (*release)(Raw),
             const std::type_identity_t<std::function<cupola_status(Raw)>>& use) {
    Raw handle = owner.release();
    Object& object = objects.emplace_back(Object{kind, nullptr, [=] { return release(handle); }});
    if (use) object.use = [=] { return use(handle); };
  }
};

class EveryKind : public OnDevice {
 protected:
  // Gives `end` a family whose work has not started, and then checks that work and the handles.
  void with_work_queued(const std::function<void(Family&)>& end) {
    const Event start(context);
    const Event done(context);
    Buffer<int> result = zeros<int>(32);
    // A GPU may not load or free code while a stream is held up, so there the work is only likely to be
    // queued.
    std::optional<Gate> gate;
    if (!on_gpu()) gate.emplace(stream);
    stream.record(start);
    Family family(start, result, done);
    end(family);
    gate.reset();
    done.synchronize();
    EXPECT_THAT(read(result), Each(kResult));
    family.expect_stale();
  }
};

TEST_F(EveryKind, MayBeReleasedInAnyOrderAndLeavesTheOthersUsable) {
  std::mt19937 random(1);
  for (int round = 0; round < 100 && !HasFailure(); ++round) {
    with_work_queued([&](Family& family) {
      std::ranges::shuffle(family.objects, random);
      for (auto next = family.objects.begin(); next != family.objects.end(); ++next) {
        for (const Object& alive : std::span(next, family.objects.end())) {
          if (!alive.use) continue;
          EXPECT_OK(alive.use()) << alive.kind;
        }
        EXPECT_OK(next->release()) << next->kind;
      }
    });
  }
}

TEST_F(EveryKind, MayBeReleasedWhileAnotherThreadUsesIt) {
  for (int round = 0; round < 10; ++round) {
    with_work_queued([](const Family& family) {
      for (const Object& object : family.objects) {
        std::atomic<bool> started = !object.use;
        const std::jthread user([&] {
          cupola_status status = object.use ? CUPOLA_OK : CUPOLA_ERROR_INVALID_HANDLE;
          for (; status == CUPOLA_OK; started = true) status = object.use();
          EXPECT_EQ(status, CUPOLA_ERROR_INVALID_HANDLE) << object.kind;
        });
        while (!started) std::this_thread::yield();
        EXPECT_OK(object.release()) << object.kind;
      }
    });
  }
}

TEST_F(EveryKind, MayBeReleasedInsideAStreamsCallback) {
  with_work_queued([&](const Family& family) {
    const Stream other(context);
    const auto release = [&] { family.release_all(); };
    other.add_callback(release);
    other.synchronize();
  });
}

TEST_F(EveryKind, MayBeReleasedInsideAReleaseCallback) {
  with_work_queued([&](Family& family) {
    const auto release = [](void* user) { static_cast<Family*>(user)->release_all(); };
    int memory = 0;
    cupola_buffer lent = nullptr;
    ASSERT_EQ(cupola_buffer_register(context.get(), &memory, CUPOLA_I32, 1, release, &family, &lent),
              CUPOLA_OK);
    EXPECT_OK(cupola_buffer_release(lent));
    Stream(context).synchronize();
    family.expect_stale();
  });
}

TEST_F(EveryKind, MayBeReleasedInsideACapture) {
  const Stream other(context);
  Buffer<int> marker(other, 1);
  with_work_queued([&](const Family& family) {
    const Graph graph = Graph::capture(other, [&] {
      family.release_all();
      fill(other, marker, 3);
    });
    graph.replay(other);
  });
  EXPECT_THAT(download(other, marker), ElementsAre(3));
}

TEST_F(EveryKind, NamesTheForkInAChildWhoseReleasesLeaveTheParentAlone) {
  with_work_queued([](const Family& family) {
    const pid_t child = fork();
    if (child == 0) {
      for (const Object& object : family.objects) {
        if (!object.use) continue;
        EXPECT_REFUSED(FORKED, "fork()", object.use()) << object.kind;
      }
      family.release_all();
      _exit(HasFailure() ? EXIT_FAILURE : EXIT_SUCCESS);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
    family.release_all();
  });
}

TEST_F(EveryKind, MayBeLeftToTheExit) {
  in_new_process([&] {
    Buffer<int> result = zeros<int>(32);
    const Event start(context);
    stream.record(start);
    EXPECT_FALSE(Family(start, result, Event(context)).objects.empty());
  });
}

}  // namespace
}  // namespace cupola::test
