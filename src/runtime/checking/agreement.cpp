#include "runtime/checking/agreement.h"

#include <set>

#include "base/hash.h"
#include "runtime/buffer.h"

namespace cupola::checking {
namespace {

using backend::Collective;

// What a rank tells another that it is about to do with it.
struct Intent {
  Digest digest;  // the same on both sides, if they agree
  char text[240];
};

std::string listed_messages(const Collective& collective, int peer, bool are_sends) {
  std::vector<std::string> items;
  for (const Collective::Message& message : collective.messages) {
    if (message.peer == peer && message.is_send == are_sends)
      items.push_back(concat(message.count, ' ', Type(message.type).name()));
  }
  return items.empty() ? "nothing" : join(items, " and ");
}

Intent intent_for(const Collective& collective, int peer) {
  Intent intent{};
  if (collective.kind == Collective::Kind::exchange) {
    const std::string sent = listed_messages(collective, peer, true);
    const std::string received = listed_messages(collective, peer, false);
    const bool is_lower = collective.transport->rank() < peer;
    intent.digest = digest_of(concat(is_lower ? sent : received, '/', is_lower ? received : sent));
    copy_text(intent.text, concat("sends ", sent, " and receives ", received));
    return intent;
  }
  constexpr std::array kReductions = {"", " (sum)", " (prod)", " (min)", " (max)", " (mean)"};
  const auto pieces = static_cast<uint64_t>(collective.has_split_source() ? collective.transport->size() : 1);
  std::string text =
      concat("calls ", collective.name(), kReductions.at(static_cast<size_t>(collective.reduction)), " of ",
             collective.count * pieces, ' ', Type(collective.type).name());
  if (collective.kind == Collective::Kind::broadcast) text += concat(" from rank ", collective.root);
  intent.digest = digest_of(text);
  copy_text(intent.text, text);
  return intent;
}

// The back end's own queue is used, since this wait must not hide the program's races.
void run_on_bytes(Stream& stream, std::span<std::byte> bytes,
                  const std::function<Collective(backend::Address)>& make) {
  const auto buffer = Buffer::allocate(stream, CUPOLA_MEMORY_POOL, Type(CUPOLA_U8), bytes.size());
  stream.queue().upload(buffer->address(), bytes.data(), bytes.size());
  stream.queue().submit(make(buffer->address()));
  stream.queue().download(bytes.data(), buffer->address(), bytes.size());
}

}  // namespace

// Each pair compares by messages, whatever the call is, so that a send can meet an all_reduce.
void agree(Stream& stream, const Collective& collective) {
  backend::Transport& transport = *collective.transport;
  std::set<int> others;
  for (const Collective::Message& message : collective.messages) others.insert(message.peer);
  for (int peer = 0; collective.kind != Collective::Kind::exchange && peer < transport.size(); ++peer)
    others.insert(peer);
  others.erase(transport.rank());
  if (others.empty()) return;

  const std::vector<int> peers(others.begin(), others.end());
  std::vector<Intent> intents;  // for each peer, this rank's and then its
  for (const int peer : peers) intents.insert(intents.end(), {intent_for(collective, peer), Intent{}});
  run_on_bytes(stream, std::as_writable_bytes(std::span(intents)), [&](backend::Address first) {
    Collective swap{.transport = &transport};
    for (size_t i = 0; i < intents.size(); ++i)
      swap.messages.push_back(
          {i % 2 == 0, peers[i / 2], CUPOLA_U8, sizeof(Intent), first + i * sizeof(Intent)});
    return swap;
  });
  for (size_t i = 0; i < peers.size(); ++i) {
    const Intent& own = intents[2 * i];
    const Intent& other = intents[2 * i + 1];
    if (own.digest == other.digest) continue;
    fail(CUPOLA_ERROR_CHECK_FAILED, "the ranks disagree: rank ", transport.rank(), ' ', own.text,
         ", but rank ", peers[i], ' ', other.text);
  }
}

void agree_on_mode(Stream& stream, backend::Transport& transport) {
  const bool is_checking = stream.device().is_checking();
  const std::byte own{is_checking};
  std::vector<std::byte> modes(static_cast<size_t>(transport.size()), own);
  run_on_bytes(stream, modes, [&](backend::Address first) {
    return Collective{.transport = &transport,
                      .kind = Collective::Kind::all_gather,
                      .count = 1,
                      .destination = first,
                      .source = first + static_cast<size_t>(transport.rank())};
  });
  const auto other = std::ranges::find_if(modes, [&](std::byte mode) { return mode != own; });
  if (other == modes.end()) return;
  fail(CUPOLA_ERROR_INVALID_VALUE, "rank ", transport.rank(), is_checking ? " is" : " is not",
       " in the checking mode, but rank ", other - modes.begin(), is_checking ? " is not" : " is");
}

}  // namespace cupola::checking
